#pragma once

// The float64 maths functions of CUDA 13.0's libdevice, over the arguments that PyTorch's samplers
// give them.

namespace samebits::scalar::f64 {

/// `rcp.approx.ftz.f64` of an x whose reciprocal is a normal number, as x is.
double rcp_approx(double x);

/// log of a positive, normal, finite x.
double log_of_normal(double x);

/// log1p for an x above -1 and at most 0.
double log1p_of_negative(double x);

/// pow for an x that is 0 or a normal number up to 1, and a y of 1 or more.
double pow_of_fraction(double x, double y);

/// exp of anything but a NaN.
double exp_of_number(double x);

/// tan for abs(x) < 2^31.
double tan_of_small(double x);

/// erfinv of anything.
double erfinv(double x);

struct SinCos {
  double sin;
  double cos;
};

/// sincospi for x in (0, 2].
SinCos sin_cos_pi(double x);

/// sincos for x in (0, 2π].
SinCos sin_cos(double x);

}  // namespace samebits::scalar::f64
