// From a pixel to its ray, and from a point to its pixel, for every kind of camera (see lens.py).
// Pixels count from the picture's top left corner, so their centres are at +0.5. An image point is one before K.

#include "wgsl/math.wgsl"

struct LensRay {
    origin: vec3f,    // on the camera's near plane
    direction: vec3f, // of unit length
    reach: f32,       // from there to its far plane
}

// `lens_sample`, in the unit square, picks the point of the aperture. With an x of 0 that is the centre.
// A fisheye may see sideways and backward, so its near, far and focus are distances. Others' are depths.
fn lens_ray(lens: Lens, pixel: vec2f, lens_sample: vec2f) -> LensRay {
    let image = vec2f(dot(lens.image_x, vec3f(pixel, 1.0)), dot(lens.image_y, vec3f(pixel, 1.0)));
    let turn = 2.0 * PI * lens_sample.y;
    var start = vec3f(lens.radius * sqrt(lens_sample.x) * vec2f(cos(turn), sin(turn)), 0.0);
    var through = vec3f(image, 1.0);
    if LENS_MAY_DISTORT && lens.kind >= LENS_DISTORTED {
        through = lens_undistorted(lens, image);
        start = select(start, basis_around(through) * start, lens.kind == LENS_FISHEYE);
    }
    through -= start / lens.focus;
    if lens.kind == LENS_ORTHOGRAPHIC {
        start = vec3f(image, 0.0);
        through = vec3f(0.0, 0.0, 1.0);
    }
    let way = lens.axes * through;
    return LensRay(lens.eye + lens.axes * start + lens.near * way, normalize(way), (lens.far - lens.near) * length(way));
}

// The pixel of a point in the camera's axes. A perspective camera has none for a point with z ≤ 0.
fn lens_pixel(lens: Lens, seen: vec3f) -> vec2f {
    var image = seen.xy / select(seen.z, 1.0, lens.kind == LENS_ORTHOGRAPHIC);
    if LENS_MAY_DISTORT && lens.kind == LENS_FISHEYE {
        let sideways = max(length(seen.xy), 1e-30);
        image = seen.xy * (lens_radial(lens, lens_angle(sideways, seen.z)).x / sideways);
    } else if LENS_MAY_DISTORT && lens.kind == LENS_DISTORTED {
        let radius = max(length(image), 1e-15);
        image = image * (lens_radial(lens, radius).x / radius) + lens_tangential(lens, image);
    }
    let y = (image.y - lens.image_y.z) / lens.image_y.y;
    return vec2f((image.x - lens.image_x.y * y - lens.image_x.z) / lens.image_x.x, y);
}

// atan2(y, x) for y ≥ 0. Drivers' own may be out by 1e-4, so one step of Newton's method follows.
fn lens_angle(y: f32, x: f32) -> f32 {
    let rough = atan2(y, x);
    let unit = lens_cos_sin(rough);
    return rough + (y * unit.x - x * unit.y) / (x * unit.x + y * unit.y);
}

// For angles from 0 to π. Drivers' own may be out by 5e-4. This is Taylor's series for half the angle, doubled.
fn lens_cos_sin(angle: f32) -> vec2f {
    let half = 0.5 * angle;
    let h2 = half * half;
    var series = vec2f(1.0);
    for (var n = 11.0; n > 0.0; n -= 2.0) {
        series = 1.0 - series * h2 / vec2f(n * (n + 1.0), (n + 1.0) * (n + 2.0));
    }
    let sine = half * series.y;
    return vec2f(1.0 - 2.0 * sine * sine, 2.0 * sine * series.x);
}

// The distorted radius and its derivative, for an undistorted radius or a fisheye's angle.
fn lens_radial(lens: Lens, radius: f32) -> vec2f {
    let r2 = radius * radius;
    let powers = vec4f(r2, r2 * r2, r2 * r2 * r2, r2 * r2 * r2 * r2);
    let divisor = 1.0 + dot(lens.divisors, powers.xyz);
    let gain = (1.0 + dot(lens.gains, powers)) / divisor;
    let rise = dot(lens.gains * vec4f(2.0, 4.0, 6.0, 8.0), powers) - gain * dot(lens.divisors * vec3f(2.0, 4.0, 6.0), powers.xyz);
    return vec2f(radius * gain, gain + rise / divisor);
}

fn lens_tangential(lens: Lens, point: vec2f) -> vec2f {
    return 2.0 * dot(lens.tangential.yx, point) * point + dot(point, point) * lens.tangential.yx;
}

// The direction whose image this is: of unit length for a fisheye, and otherwise of unit depth.
fn lens_undistorted(lens: Lens, image: vec2f) -> vec3f {
    let is_fisheye = lens.kind == LENS_FISHEYE;
    let outward = image / max(length(image), 1e-30);

    // Newton's method alone may leap past a fold just outside the picture, so bisection first finds the right part.
    var radius = 0.0;
    var step = select(tan(lens.widest_angle), lens.widest_angle, is_fisheye);
    for (var halving = 0; halving < 8; halving++) {
        step *= 0.5;
        let tried = radius + step;
        let reached = lens_radial(lens, tried).x + 3.0 * tried * tried * dot(lens.tangential.yx, outward);
        radius = select(radius, tried, reached < length(image));
    }

    var point = radius * outward;
    for (var round = 0; round < 4; round++) {
        radius = max(length(point), 1e-15);
        let radial = lens_radial(lens, radius);
        let error = point * (radial.x / radius) + lens_tangential(lens, point) - image;
        let unit = point / radius;
        let p = 2.0 * lens.tangential.yx;
        let gain = radial.x / radius + dot(p, point);
        let bend = (radial.y - radial.x / radius) * unit;
        let diagonal = gain + bend * unit + 2.0 * p * point; // of the Jacobian, which is symmetric
        let mixed = bend.x * unit.y + dot(p, point.yx);
        point -= (diagonal.yx * error - mixed * error.yx) / max(diagonal.x * diagonal.y - mixed * mixed, 1e-4);
    }
    let around = lens_cos_sin(min(length(point), PI));
    return select(vec3f(point, 1.0), vec3f(outward * around.y, around.x), is_fisheye);
}
