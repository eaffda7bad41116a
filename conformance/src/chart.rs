//! A bar chart of the speed-ups, on a logarithmic scale.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

const BAR: RGBColor = RGBColor(196, 78, 38);
const ROW_HEIGHT: usize = 15;

pub fn save(path: &Path, ratios: &[(String, f64)]) -> Result<()> {
    let area = SVGBackend::new(path, (760, (ROW_HEIGHT * ratios.len() + 60) as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let highest = ratios.iter().map(|&(_, ratio)| ratio).fold(4.0, f64::max);
    let marks = Vec::from_iter((0..=highest.log2() as i32).map(|power| 2f64.powi(power)));
    let mut chart = (ChartBuilder::on(&area).margin(10).x_label_area_size(36).y_label_area_size(150))
        .build_cartesian_2d(
            (1.0..highest * 1.1).log_scale().with_key_points(marks),
            (0..ratios.len() - 1).into_segmented(),
        )?;
    let row = |index: usize| ratios.len() - 1 - index;
    let name = |value: &SegmentValue<usize>| match value {
        SegmentValue::CenterOf(index) if *index < ratios.len() => ratios[row(*index)].0.clone(),
        _ => String::new(),
    };
    (chart.configure_mesh().disable_y_mesh().y_labels(ratios.len()).y_label_formatter(&name))
        .x_label_formatter(&|ratio| format!("{ratio}x"))
        .x_desc("Speed-up over the faster peer")
        .draw()?;
    let bars = ratios.iter().enumerate().map(|(index, &(_, ratio))| (row(index), ratio));
    chart.draw_series(Histogram::horizontal(&chart).baseline(1.0).style(BAR.filled()).margin(2).data(bars))?;
    Ok(area.present()?)
}
