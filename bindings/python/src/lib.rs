//! What the package `orogen` calls. Arrays come in as buffers and go out as bytes, so that numpy's
//! version binds nothing. All work is done without the GIL.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use orogen::{BakeOptions, Earth, ErrorKind, Heights, Ray, Region, Studio, Voids};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use rayon::prelude::*;

type Bytes<'py> = Bound<'py, PyByteArray>;

/// Runs `work` without the GIL, and raises what `orogen._errors` makes of its failure.
fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> orogen::Result<T> + Send,
) -> PyResult<T> {
    static PROCESS: OnceLock<u32> = OnceLock::new();
    // A fork copies the thread pool without its threads, and work for it would wait for ever.
    if *PROCESS.get_or_init(std::process::id) != std::process::id() {
        return Err(PyRuntimeError::new_err(
            "this process was forked from one that had used orogen; start it with multiprocessing.get_context(\"spawn\")",
        ));
    }
    py.detach(work).or_else(|error| {
        let kind = match error.kind() {
            ErrorKind::Setting => "setting",
            ErrorKind::Device => "device",
            _ => "data",
        };
        Err(PyErr::from_value(
            py.import("orogen._errors")?.call_method1("error", (kind, error.to_string()))?,
        ))
    })
}

fn bytes<'py>(py: Python<'py>, values: &[impl bytemuck::Pod]) -> Bytes<'py> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

/// Its studio never draws; each renderer has a clone.
#[pyclass(frozen)]
struct Terrain {
    studio: Mutex<Studio>,
    ground: orogen::Terrain,
}

impl From<Studio> for Terrain {
    fn from(studio: Studio) -> Self {
        Self { ground: studio.terrain().clone(), studio: studio.into() }
    }
}

impl Terrain {
    fn earth(&self, refraction: Option<f64>) -> orogen::Result<Option<Earth>> {
        refraction.map(|it| Earth::of(&self.ground)?.with_refraction(it)).transpose()
    }
}

#[pymethods]
impl Terrain {
    #[staticmethod]
    fn open(py: Python<'_>, flags: Vec<OsString>) -> PyResult<Self> {
        detached(py, || Studio::open(flags).map(Self::from))
    }

    #[staticmethod]
    fn bake(
        py: Python<'_>,
        heights: PyBuffer<f32>,
        size: [u32; 2],
        spacing_m: [f64; 2],
        map: Option<([f64; 6], String)>,
        voids: usize,
    ) -> PyResult<Self> {
        let mut options = BakeOptions::default();
        options.voids =
            [Voids::Auto, Voids::Fill, Voids::Hole].get(voids).copied().unwrap_or_default();
        let heights = heights.to_vec(py)?;
        let read_row = move |row: u32, out: &mut [f32]| {
            let row = heights.chunks_exact(out.len()).nth(row as usize);
            row.map(|row| out.copy_from_slice(row)).ok_or(std::io::ErrorKind::UnexpectedEof.into())
        };
        detached(py, || {
            let rows = match map {
                Some((transform, crs)) => Heights::from_map(size, transform, &crs, read_row)?,
                None => Heights::from_rows(size, spacing_m, read_row),
            };
            Ok(Studio::new(&rows.bake(&options, |_| ControlFlow::Continue(()))?).into())
        })
    }

    fn shape(&self) -> ([u32; 2], [f64; 2], [[f64; 3]; 2]) {
        (self.ground.size(), self.ground.spacing_m(), self.ground.bounds_m())
    }

    fn set_cache_mib(&self, mib: u32) {
        self.ground.set_cache_mib(mib);
    }

    fn heights_at<'py>(&self, py: Python<'py>, points: PyBuffer<f64>) -> PyResult<Bytes<'py>> {
        let points = points.to_vec(py)?;
        let found = detached(py, || self.ground.heights_at(points.as_chunks().0))?;
        Ok(bytes(py, &Vec::from_iter(found.into_iter().map(|it| it.unwrap_or(f64::NAN)))))
    }

    /// From pairs of latitude and longitude to x and z, or back. What the map cannot hold is NaN.
    fn convert<'py>(
        &self,
        py: Python<'py>,
        pairs: PyBuffer<f64>,
        to_degrees: bool,
    ) -> PyResult<Bytes<'py>> {
        let (pairs, convert) =
            (pairs.to_vec(py)?, if to_degrees { Earth::place } else { Earth::position });
        let found: Vec<_> = detached(py, || {
            let earth = Earth::of(&self.ground)?;
            Ok(pairs
                .as_chunks()
                .0
                .par_iter()
                .map(|&[a, b]| convert(&earth, a, b).unwrap_or([f64::NAN; 2]))
                .collect())
        })?;
        Ok(bytes(py, found.as_flattened()))
    }

    /// Each ray is an origin, a direction and a range, and each hit a point, a normal and a distance.
    fn hits<'py>(
        &self,
        py: Python<'py>,
        rays: PyBuffer<f64>,
        refraction: Option<f64>,
    ) -> PyResult<Bytes<'py>> {
        let ray = |&[x, y, z, east, up, south, range_m]: &[f64; 7]| {
            Ray::new([x, y, z], [east, up, south], range_m)
        };
        let rays: Vec<_> = rays.to_vec(py)?.as_chunks().0.iter().map(ray).collect();
        let hit = |found: Option<orogen::Hit>| {
            let (point, normal, distance_m) = found
                .map_or(([f64::NAN; 3], [f64::NAN; 3], f64::INFINITY), |it| {
                    (it.point, it.normal, it.distance_m)
                });
            point.into_iter().chain(normal).chain([distance_m])
        };
        let found = detached(py, || match self.earth(refraction)? {
            Some(earth) => rays.par_iter().map(|&it| earth.hit(&self.ground, it)).collect(),
            None => self.ground.hits(&rays),
        })?;
        Ok(bytes(py, &Vec::from_iter(found.into_iter().flat_map(hit))))
    }

    fn sees<'py>(
        &self,
        py: Python<'py>,
        ends: PyBuffer<f64>,
        refraction: Option<f64>,
    ) -> PyResult<Bytes<'py>> {
        let ends = ends.to_vec(py)?;
        let earth = detached(py, || self.earth(refraction))?;
        let sees = |&[from, to]: &[[f64; 3]; 2]| match &earth {
            Some(earth) => earth.sees(&self.ground, from, to).map(u8::from),
            None => self.ground.sees(from, to).map(u8::from),
        };
        let found: Vec<_> =
            detached(py, || ends.as_chunks().0.as_chunks().0.par_iter().map(sees).collect())?;
        Ok(bytes(py, &found))
    }

    fn set_heights(
        &self,
        py: Python<'_>,
        first: [i32; 2],
        size: [u32; 2],
        heights: PyBuffer<f32>,
    ) -> PyResult<()> {
        let heights = heights.to_vec(py)?;
        detached(py, || self.ground.set_heights(Region { first, size }, &heights))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<u64> {
        detached(py, || self.ground.save(path, |_| ControlFlow::Continue(())))
    }
}

#[pyclass(frozen)]
struct Renderer(Mutex<Studio>);

#[pymethods]
impl Renderer {
    #[new]
    fn new(terrain: &Terrain) -> Self {
        Self(terrain.studio.lock().unwrap_or_else(PoisonError::into_inner).clone().into())
    }

    /// The size, the pixels, the depths and the counts.
    fn render<'py>(
        &self,
        py: Python<'py>,
        flags: Vec<OsString>,
    ) -> PyResult<([u32; 2], Bytes<'py>, Bytes<'py>, String)> {
        let still =
            detached(py, || self.0.lock().unwrap_or_else(PoisonError::into_inner).render(flags))?;
        Ok((
            still.picture.size(),
            bytes(py, still.picture.pixels()),
            bytes(py, &still.depths_m),
            still.json,
        ))
    }
}

#[pyfunction]
fn encode_png(
    py: Python<'_>,
    width: u32,
    height: u32,
    pixels: PyBuffer<u8>,
) -> PyResult<Bound<'_, PyBytes>> {
    let (pixels, mut file) = (pixels.to_vec(py)?, Vec::new());
    let written = py.detach(|| {
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.write_header()?.write_image_data(&pixels)
    });
    written
        .map(|()| PyBytes::new(py, &file))
        .map_err(|cause| PyValueError::new_err(cause.to_string()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Renderer, Terrain, encode_png};
}
