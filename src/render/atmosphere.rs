//! The light of sun and sky for one height of the sun, by integrating through a round atmosphere.
//!
//! Rayleigh and Mie scattering are followed once, with ozone; all later scattering is one
//! isotropic term. shaders/include/air.glsl reads the table and uses the same coefficients.

use std::f32::consts::PI;

use glam::Vec3;
use half::f16;

pub const SKY_SIZE: usize = 48;
pub const HORIZON_TERMS: usize = 8;

/// Twilight has faded when the sun is this far down, and the moon takes over.
pub const NIGHT_DEGREES: f64 = -6.0;

/// What eyes that are used to the dark make of the night sky, and of the light that it sheds.
const NIGHT_SKY: Vec3 = Vec3::new(0.0035, 0.0065, 0.014);
const NIGHT_SKYLIGHT: Vec3 = Vec3::new(0.06, 0.085, 0.15);
const MOONLIGHT: Vec3 = Vec3::new(0.09, 0.125, 0.2);
const EARTH_M: f32 = 6_371e3;
const TOP_M: f32 = 60e3;
const OBSERVER_M: f32 = 1_200.0;
const RAYLEIGH_PER_M: Vec3 = Vec3::new(5.8e-6, 13.6e-6, 33.1e-6);
const RAYLEIGH_HEIGHT_M: f32 = 8_000.0;
const MIE_PER_M: f32 = 1.2e-5;
const MIE_HEIGHT_M: f32 = 1_400.0;
const MIE_ASYMMETRY: f32 = 0.72;
/// The ozone layer's whole absorption at the zenith.
const OZONE: Vec3 = Vec3::new(0.013, 0.028, 0.0013);
const STEPS: usize = 20;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// All values are exposed: 1 is about white.
pub struct Daylight {
    /// What a white surface gives back when it faces the sun, and when it faces the open sky.
    pub sunlight: Vec3,
    pub skylight: Vec3,
    /// Rows rise from the horizon, and columns turn away from the sun; both are finest there.
    pub sky: Vec<[u16; 4]>,
    /// The lowest row as a polynomial, which is cheaper to read. Each term ends with its node.
    pub horizon: [[f32; 4]; HORIZON_TERMS],
    /// That row's light well away from the sun.
    pub near_veil: Vec3,
}

impl Daylight {
    pub fn new(sun_elevation_radians: f32) -> Self {
        let night = NIGHT_DEGREES.to_radians() as f32;
        let ramp =
            |from: f32, to: f32| ((sun_elevation_radians - from) / (to - from)).clamp(0.0, 1.0);
        let darkness = ramp(0.06, -0.05);
        // The moon lights the air as a dim sun would, from a height at which it is white.
        let (elevation, direct, diffuse) = match sun_elevation_radians < night {
            true => {
                let moonlight = MOONLIGHT * ramp(night, 1.7 * night);
                ((-sun_elevation_radians).max(0.3), moonlight, 0.3 * moonlight)
            }
            false => (
                sun_elevation_radians.max(-0.06),
                Vec3::splat(ramp(-0.01, 0.0)),
                Vec3::splat(ramp(night, -0.03).powi(2)),
            ),
        };
        let (sin, cos) = elevation.sin_cos();
        let to_sun = Vec3::new(cos, sin, 0.0);
        let (mut skylight, mut total_weight, mut sky) = (Vec3::ZERO, 0.0, Vec::new());
        for texel in 0..SKY_SIZE * SKY_SIZE {
            let [u, v] =
                [texel % SKY_SIZE, texel / SKY_SIZE].map(|i| i as f32 / (SKY_SIZE - 1) as f32);
            let (up, turn) = (v * v, 2.0 * (u * u).asin());
            let level = (1.0 - up * up).sqrt();
            let light = scattered(Vec3::new(level * turn.cos(), up, level * turn.sin()), to_sun);
            // The texel's solid angle, times its cosine on level ground.
            let weight = up * v * u / (1.05 - u.powi(4)).sqrt();
            (skylight, total_weight) = (skylight + light * weight, total_weight + weight);
            sky.push(light);
        }
        skylight /= total_weight;
        let sunlight = sun_transmittance(OBSERVER_M, sin) / PI;
        // Eyes adapt, but not wholly: dusk stays darker than noon.
        let brightness = LUMINANCE.dot(
            skylight
                + sunlight * (elevation / 0.01 + 1.0).clamp(0.0, 1.0) * (0.3 + 0.7 * sin.max(0.0)),
        );
        let exposure = 2.15 / brightness.powf(0.7);
        let exposed = |light: Vec3, up: f32| {
            light * exposure * diffuse + NIGHT_SKY * darkness * (1.0 + 3.0 * (1.0 - up).powi(3))
        };
        let texel = |(index, light): (usize, Vec3)| {
            let up = (index / SKY_SIZE) as f32 / (SKY_SIZE - 1) as f32;
            exposed(light, up * up).extend(1.0).to_array().map(|x| f16::from_f32(x).to_bits())
        };
        let sky = sky.into_iter().enumerate().map(texel).collect();
        let on_horizon = |u: f32| {
            let (sin, cos) = (2.0 * (u * u).asin()).sin_cos();
            exposed(scattered(Vec3::new(cos, 0.0, sin), to_sun), 0.0)
        };
        Self {
            sunlight: sunlight * exposure * direct,
            // Under a low sun most ground is in shadow, and eyes adapt to that.
            skylight: skylight * exposure * diffuse * (1.0 + 1.1 * ramp(0.25, 0.05))
                + NIGHT_SKYLIGHT * darkness,
            sky,
            horizon: newton_terms(on_horizon),
            near_veil: on_horizon(0.85),
        }
    }
}

/// Those of the air and of its haze, relative to sea level.
pub fn densities(height_m: f32) -> [f32; 2] {
    [RAYLEIGH_HEIGHT_M, MIE_HEIGHT_M].map(|scale_m| (-height_m / scale_m).exp())
}

/// The polynomial that meets `light` at Chebyshev's nodes between 0 and 1.
fn newton_terms(light: impl Fn(f32) -> Vec3) -> [[f32; 4]; HORIZON_TERMS] {
    let node = |index: usize| 0.5 - 0.5 * (PI * (index as f32 + 0.5) / HORIZON_TERMS as f32).cos();
    let mut terms: [Vec3; HORIZON_TERMS] = std::array::from_fn(|index| light(node(index)));
    for order in 1..HORIZON_TERMS {
        for index in (order..HORIZON_TERMS).rev() {
            terms[index] = (terms[index] - terms[index - 1]) / (node(index) - node(index - order));
        }
    }
    std::array::from_fn(|index| terms[index].extend(node(index)).into())
}

/// The radiance along a direction from the observer, for sunlight of irradiance 1.
fn scattered(direction: Vec3, to_sun: Vec3) -> Vec3 {
    let (radius_m, cosine, g) = (EARTH_M + OBSERVER_M, direction.dot(to_sun), MIE_ASYMMETRY);
    let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
    let rise_m = radius_m * direction.y;
    let length_m = (rise_m * rise_m + TOP_M * (2.0 * radius_m + TOP_M)).sqrt() - rise_m;
    let (mut light, mut kept) = (Vec3::ZERO, Vec3::ONE);
    for step in 0..STEPS {
        let [from_m, to_m] = [step, step + 1].map(|i| length_m * (i as f32 / STEPS as f32).powi(2));
        let point = Vec3::Y * radius_m + direction * (from_m + to_m) / 2.0;
        let (height_m, sun_sine) = (point.length() - EARTH_M, point.normalize().dot(to_sun));
        let rayleigh = RAYLEIGH_PER_M * (-height_m / RAYLEIGH_HEIGHT_M).exp();
        let mie = MIE_PER_M * (-height_m / MIE_HEIGHT_M).exp();
        let direct = sun_transmittance(height_m, sun_sine)
            * (rayleigh * rayleigh_phase + 0.9 * mie * mie_phase);
        // Light that scatters again comes mostly from the high, blue sky.
        let again = sun_transmittance(15e3, sun_sine)
            * Vec3::new(0.022, 0.034, 0.058)
            * (0.2 + sun_sine.max(0.0));
        let extinction = rayleigh + mie;
        let through = (-extinction * (to_m - from_m)).exp();
        light += kept * (direct / extinction + again) * (1.0 - through);
        kept *= through;
    }
    light
}

fn sun_transmittance(height_m: f32, sun_sine: f32) -> Vec3 {
    let air_m = |scale_m: f32| scale_m * air_mass(EARTH_M / scale_m, height_m / scale_m, sun_sine);
    let ozone_mass = (sun_sine * sun_sine + 0.008).sqrt().recip();
    (-RAYLEIGH_PER_M * air_m(RAYLEIGH_HEIGHT_M)
        - MIE_PER_M * air_m(MIE_HEIGHT_M)
        - OZONE * ozone_mass)
        .exp()
}

/// The air along a ray out of an exponential atmosphere, in scale heights of sea-level air: an
/// approximation of Chapman's function. Radius and height are in scale heights too.
fn air_mass(radius: f32, height: f32, sine: f32) -> f32 {
    let grazing = (PI / 2.0 * radius).sqrt();
    let upward = (-height).exp() * grazing / ((grazing - 1.0) * sine.abs() + 1.0);
    if sine >= 0.0 {
        return upward;
    }
    // A ray that dips first has twice the air above its lowest point, less that behind it.
    let lowest = height - (radius + height) * (1.0 - (1.0 - sine * sine).sqrt());
    2.0 * grazing * (-lowest).min(20.0).exp() - upward
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sky_is_blue_and_a_low_sun_is_red() {
        let (noon, dusk) = (Daylight::new(1.0), Daylight::new(0.03));
        assert!(noon.skylight.z > 1.5 * noon.skylight.x);
        assert!(noon.sunlight.x < 1.4 * noon.sunlight.z);
        assert!(dusk.sunlight.x > 3.0 * dusk.sunlight.z);
    }

    #[test]
    fn the_horizons_polynomial_follows_the_tables_lowest_row() {
        for day in [0.02, 0.2, 0.5, 1.4].map(Daylight::new) {
            for (column, texel) in day.sky[..SKY_SIZE].iter().enumerate() {
                let u = column as f32 / (SKY_SIZE - 1) as f32;
                let red =
                    day.horizon.iter().rev().fold(0.0, |sum, term| sum * (u - term[3]) + term[0]);
                let ratio = red / f16::from_bits(texel[0]).to_f32();
                assert!((ratio - 1.0).abs() < 0.06, "{ratio} in column {column}");
            }
        }
    }

    #[test]
    fn night_falls_with_no_step_and_is_never_black() {
        let light = |step: i32| Daylight::new((step as f32 / 8.0).to_radians()).skylight.y;
        let steps: Vec<_> = (-100..=16).map(light).collect();
        assert!(
            steps.windows(2).all(|it| it[0] > 0.05 && (it[1] / it[0] - 1.0).abs() < 0.15),
            "{steps:?}"
        );
    }

    #[test]
    fn every_height_of_the_sun_gives_finite_light() {
        for degrees in [-90.0_f32, -3.0, 0.0, 90.0] {
            let day = Daylight::new(degrees.to_radians());
            assert!(day.sunlight.is_finite() && day.skylight.min_element() > 0.0, "{degrees}");
            assert!(day.sky.as_flattened().iter().all(|&bits| f16::from_bits(bits).is_finite()));
        }
    }
}
