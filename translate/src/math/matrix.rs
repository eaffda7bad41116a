//! Matrices, which are slices of floats, column after column.

use super::vector::{scale, sum_of_products};
use crate::{Val, Vals};

pub fn transpose<'b>(matrix: &[Val<'b>], rows: usize) -> Vals<'b> {
    (0..rows).flat_map(|row| matrix[row..].iter().copied().step_by(rows)).collect()
}

/// Multiplies a matrix of `inner` columns by one of `inner` rows. A vector is one row on the left, and one column
/// on the right.
pub fn multiply<'b>(left: &[Val<'b>], right: &[Val<'b>], inner: usize, fused: bool) -> Vals<'b> {
    let rows = left.len() / inner;
    let element = |row: usize, column: &[Val<'b>]| {
        sum_of_products(column.iter().enumerate().map(|(at, &factor)| (left[at * rows + row], factor)), fused)
    };
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row| element(row, column))).collect()
}

/// The signed determinant of a square matrix without one row and one column. The builder merges shared terms.
fn cofactor<'b>(matrix: &[Val<'b>], row: usize, column: usize) -> Val<'b> {
    let size = matrix.len().isqrt();
    let minor: Vals =
        (0..matrix.len()).filter(|at| at % size != row && at / size != column).map(|at| matrix[at]).collect();
    if (row + column).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

pub fn determinant<'b>(matrix: &[Val<'b>]) -> Val<'b> {
    match matrix {
        [only] => *only,
        // Two terms are not fused, so that a singular matrix gives exactly zero.
        _ => sum_of_products(
            (0..matrix.len().isqrt()).map(|row| (matrix[row], cofactor(matrix, row, 0))),
            matrix.len() > 4,
        ),
    }
}

pub fn inverse<'b>(matrix: &[Val<'b>]) -> Vals<'b> {
    let size = matrix.len().isqrt();
    let adjugate: Vals = (0..matrix.len()).map(|at| cofactor(matrix, at / size, at % size)).collect();
    scale(&adjugate, 1.0 / determinant(matrix))
}
