//! Geometry on vectors, which are slices of floats. No vector is empty, and operands have one length.

use std::iter::zip;

use super::inverse_sqrt;
use crate::{Val, Vals};

/// Sums products from first to last, fusing each into the sum if `fused`.
pub fn sum_of_products<'b>(pairs: impl IntoIterator<Item = (Val<'b>, Val<'b>)>, fused: bool) -> Val<'b> {
    let mut pairs = pairs.into_iter();
    let (a, b) = pairs.next().expect("no vector is empty");
    pairs.fold(a * b, |sum, (a, b)| if fused { a.mul_add(b, sum) } else { sum + a * b })
}

pub fn dot<'b>(a: &[Val<'b>], b: &[Val<'b>]) -> Val<'b> {
    sum_of_products(zip(a, b).map(|(&a, &b)| (a, b)), true)
}

pub fn scale<'b>(vector: &[Val<'b>], factor: Val<'b>) -> Vals<'b> {
    vector.iter().map(|&component| component * factor).collect()
}

pub fn length<'b>(vector: &[Val<'b>]) -> Val<'b> {
    if let [only] = vector { only.abs() } else { dot(vector, vector).sqrt() }
}

pub fn distance<'b>(a: &[Val<'b>], b: &[Val<'b>]) -> Val<'b> {
    length(&zip(a, b).map(|(&a, &b)| a - b).collect::<Vals>())
}

pub fn normalize<'b>(vector: &[Val<'b>]) -> Vals<'b> {
    scale(vector, inverse_sqrt(dot(vector, vector)))
}

/// Not fused, so that parallel vectors give exactly zero.
pub fn cross<'b>(a: &[Val<'b>], b: &[Val<'b>]) -> Vals<'b> {
    [(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
}

pub fn face_forward<'b>(normal: &[Val<'b>], incident: &[Val<'b>], reference: &[Val<'b>]) -> Vals<'b> {
    let faces = dot(reference, incident).lt(0.0);
    normal.iter().map(|&component| faces.select(component, -component)).collect()
}

pub fn reflect<'b>(incident: &[Val<'b>], normal: &[Val<'b>]) -> Vals<'b> {
    let factor = dot(normal, incident) * -2.0;
    zip(incident, normal).map(|(&incident, &normal)| normal.mul_add(factor, incident)).collect()
}

pub fn refract<'b>(incident: &[Val<'b>], normal: &[Val<'b>], ratio: Val<'b>) -> Vals<'b> {
    let cosine = dot(normal, incident);
    let discriminant = (ratio * ratio).mul_add(cosine.mul_add(cosine, -1.0), 1.0);
    let factor = -ratio.mul_add(cosine, discriminant.sqrt());
    let bend = |(&incident, &normal): (&Val<'b>, &Val<'b>)| {
        discriminant.lt(0.0).select(ratio.like(0), normal.mul_add(factor, incident * ratio))
    };
    zip(incident, normal).map(bend).collect()
}
