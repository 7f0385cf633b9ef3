//! Projections that a file spells out, from GeoTIFF's numbers or well-known text's names to PROJ's.

use std::collections::BTreeMap;

/// GeoTIFF's code, PROJ's name, and how names start in well-known text, with letters alone. Names
/// that start as another does come before it.
const METHODS: [(u16, &str, &[&str]); 23] = [
    (1, "tmerc", &["transversemercator", "gausskruger"]),
    (7, "merc", &["mercator", "popularvisuali"]),
    (8, "lcc", &["lambertconformalconic", "lambertconicconformal"]),
    (9, "lcc", &[]),
    (10, "laea", &["lambertazimuthal"]),
    (11, "aea", &["albers"]),
    (12, "aeqd", &["azimuthalequidistant", "modifiedazimuthalequidistant"]),
    (13, "eqdc", &["equidistantconic"]),
    (15, POLAR, &["polarstereographic", "stereographicnorthpole", "stereographicsouthpole"]),
    (14, "stere", &["stereographic"]),
    (16, "sterea", &["obliquestereographic", "doublestereographic"]),
    (17, "eqc", &["equirectangular", "equidistantcylindrical", "platecarr", "simplecylindrical"]),
    (18, "cass", &["cassini"]),
    (19, "gnom", &["gnomonic"]),
    (20, "mill", &["miller"]),
    (21, "ortho", &["orthographic"]),
    (22, "poly", &["polyconic", "americanpolyconic"]),
    (23, "robin", &["robinson"]),
    (24, "sinu", &["sinusoidal"]),
    (28, "cea", &["cylindricalequalarea", "lambertcylindricalequalarea", "behrmann"]),
    (0, "moll", &["mollweide"]),
    (0, "eqearth", &["equalearth"]),
    (0, "somerc", &["swissoblique"]),
];
const POLAR: &str = "polar";

pub struct Method {
    name: &'static str,
    /// Degrees and metres, by PROJ's names.
    pub parameters: BTreeMap<&'static str, f64>,
}

pub fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

/// PROJ's name for a parameter of well-known text.
pub fn parameter_named(name: &str) -> Option<&'static str> {
    let name = letters(name);
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    Some(match () {
        () if has(&["easting"]) => "x_0",
        () if has(&["northing"]) => "y_0",
        () if has(&["scalefactor"]) => "k_0",
        () if has(&["parallel2", "2ndstandard"]) => "lat_2",
        () if has(&["standardparallel"]) => "lat_1",
        () if has(&["latitude"]) => "lat_0",
        () if has(&["longitude", "meridian"]) => "lon_0",
        () => return None,
    })
}

impl Method {
    /// An unknown method still tells its system from others.
    fn new(name: Option<&'static str>) -> Self {
        Self { name: name.unwrap_or("unknown"), parameters: BTreeMap::new() }
    }

    pub fn with_code(code: u16) -> Self {
        Self::new(METHODS.iter().find(|method| method.0 == code).map(|method| method.1))
    }

    pub fn named(name: &str) -> Self {
        let name = letters(name);
        let is_meant = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let method =
            METHODS.iter().find(|method| is_meant(method.2) && !name.contains("southorient"));
        Self::new(method.map(|method| method.1))
    }

    pub fn into_projection(self) -> String {
        let Self { mut name, mut parameters } = self;
        let parallel = parameters.get("lat_1").copied();
        let origin = parameters.get("lat_0").copied();
        match name {
            // The latitude of true scale goes by either name, and its sign tells the pole.
            POLAR => {
                let latitude = parallel.or(origin).unwrap_or(90.0);
                parameters.extend([("lat_0", 90_f64.copysign(latitude)), ("lat_ts", latitude)]);
                name = "stere";
            }
            "merc" => {
                parameters.remove("lat_0");
                parameters
                    .extend(parallel.or(origin).filter(|&it| it != 0.0).map(|it| ("lat_ts", it)));
            }
            "eqc" | "cea" => parameters.extend(parallel.map(|it| ("lat_ts", it))),
            "lcc" => parameters.extend(parallel.or(origin).map(|it| ("lat_1", it))),
            _ => {}
        }
        let words = parameters.iter().map(|(key, value)| format!(" +{key}={value}"));
        format!("+proj={name}{}", words.collect::<String>())
    }
}
