//! Reading, generating and exporting terrain. Every input is made by the test that reads it.

mod ascii;
mod curve;
mod damage;
mod export;
mod generator;
mod geotiff;
mod images;
mod landscape;
mod meshes;
mod mosaic;
mod raw;
mod scene;
mod support;
mod voids;
