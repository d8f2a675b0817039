//! Solves a large, sparse, positive definite system without forming its matrix.

use nalgebra::DVector;

/// The solution is reached when the norm of the residual has fallen by this factor.
const TOLERANCE: f64 = 1e-4;

/// The x with `multiply(x) = target`, by conjugate gradients with the matrix's `diagonal` as the
/// preconditioner. `None` if that takes over `max_steps`.
pub fn solve(
    multiply: impl Fn(&DVector<f64>) -> DVector<f64>,
    diagonal: &DVector<f64>,
    target: DVector<f64>,
    max_steps: usize,
) -> Option<DVector<f64>> {
    let mut solution = DVector::zeros(target.len());
    let mut residual = target;
    let mut direction = residual.component_div(diagonal);
    let mut size = residual.dot(&direction);
    let enough = size * TOLERANCE * TOLERANCE;

    for _ in 0..max_steps {
        if size <= enough {
            return Some(solution);
        }
        let image = multiply(&direction);
        let length = size / direction.dot(&image);
        solution.axpy(length, &direction, 1.0);
        residual.axpy(-length, &image, 1.0);

        let scaled = residual.component_div(diagonal);
        let next_size = residual.dot(&scaled);
        direction.axpy(1.0, &scaled, next_size / size);
        size = next_size;
    }
    None
}
