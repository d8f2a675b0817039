//! What a calibration may turn.
