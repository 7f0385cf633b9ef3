//! Where tiles come from: a named service, or any URL.

use crate::formats::Encoding;
use crate::store::{public_name, url_of};
use crate::{Error, Result};

pub struct Service {
    /// With `{z}`, `{x}` and `{y}`. It may hold a key, so it is never shown.
    template: String,
    pub encoding: Encoding,
    pub credit: String,
    /// The pixels along a tile's side, as far as that is known before one has come.
    pub side: u32,
    /// The zoom that holds all the detail of most places, and the highest there is.
    pub usual_zoom: Option<u32>,
    pub last_zoom: u32,
}

pub const MAX_ZOOM: u32 = 24;

struct Named {
    name: &'static str,
    template: &'static str,
    encoding: Encoding,
    credit: &'static str,
    side: u32,
    usual_zoom: u32,
    last_zoom: u32,
}

const GSI_CREDIT: &str = "Made from the elevation tiles of the Geospatial Information Authority of Japan \
                          (国土地理院), https://maps.gsi.go.jp/development/ichiran.html";

const NAMED: [Named; 4] = [
    Named {
        name: "aws",
        template: "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png",
        encoding: Encoding::Terrarium,
        credit: "Terrain Tiles by Mapzen, from the U.S. Geological Survey, NOAA and the others at \
                 https://github.com/tilezen/joerd/blob/master/docs/attribution.md",
        side: 256,
        usual_zoom: 12,
        last_zoom: 15,
    },
    Named {
        name: "mapterhorn",
        template: "https://tiles.mapterhorn.com/{z}/{x}/{y}.webp",
        encoding: Encoding::Terrarium,
        credit: "© Mapterhorn, https://mapterhorn.com/attribution",
        side: 512,
        usual_zoom: 12,
        last_zoom: 17,
    },
    Named {
        name: "gsi",
        template: "https://cyberjapandata.gsi.go.jp/xyz/dem_png/{z}/{x}/{y}.png",
        encoding: Encoding::Gsi,
        credit: GSI_CREDIT,
        side: 256,
        usual_zoom: 14,
        last_zoom: 14,
    },
    Named {
        name: "gsi-5m",
        template: "https://cyberjapandata.gsi.go.jp/xyz/dem5a_png/{z}/{x}/{y}.png",
        encoding: Encoding::Gsi,
        credit: GSI_CREDIT,
        side: 256,
        usual_zoom: 15,
        last_zoom: 15,
    },
];

impl Service {
    pub fn new(source: Option<&str>, encoding: Option<Encoding>) -> Result<Self> {
        let source = source.unwrap_or_default().trim();
        if url_of(source.as_ref()).is_some() {
            return Self::at(source, encoding);
        }
        let Some(named) = NAMED.iter().find(|it| it.name.eq_ignore_ascii_case(source)) else {
            let names = NAMED.map(|it| it.name).join(", ");
            return Err(Error::setting(format_args!(
                "give --source as one of {names}, or as an http or https URL with {{z}}/{{x}}/{{y}}"
            )));
        };
        let Named { name, side, usual_zoom, last_zoom, .. } = *named;
        if encoding.is_some_and(|it| it != named.encoding) {
            return Err(Error::setting(format_args!(
                "{name} has another encoding; leave out --encoding"
            )));
        }
        let (template, credit) = (named.template.into(), named.credit.into());
        Ok(Self {
            template,
            encoding: named.encoding,
            credit,
            side,
            usual_zoom: Some(usual_zoom),
            last_zoom,
        })
    }

    fn at(template: &str, encoding: Option<Encoding>) -> Result<Self> {
        let name = public_name(template.as_ref());
        let refuse = |cause: &str| Error::setting(cause).in_file(&name);
        let encoding =
            encoding.ok_or_else(|| refuse("needs --encoding: mapbox, terrarium or gsi"))?;
        let host = name.to_str().and_then(|it| it.split('/').nth(2)).unwrap_or_default();
        let credit = format!("Elevation from {host}");
        let service = Self {
            template: template.into(),
            encoding,
            credit,
            side: 256,
            usual_zoom: None,
            last_zoom: MAX_ZOOM,
        };
        let has = |blank| template.contains(blank);
        if !(has("{z}") && has("{x}") && (has("{y}") || has("{-y}"))) {
            return Err(refuse(
                "must hold {z}, {x} and {y}; quote it, so that the shell leaves them",
            ));
        }
        if service.url(0, [0; 2]).contains(['{', '}']) {
            return Err(refuse("has a blank other than {z}, {x}, {y} and {-y}; fill that in"));
        }
        Ok(service)
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        public_name(self.template.as_ref()).display().to_string()
    }

    /// What tells its tiles from another's.
    pub fn identity(&self) -> impl std::hash::Hash {
        &self.template
    }

    pub fn url(&self, zoom: u32, [x, y]: [u32; 2]) -> String {
        let numbers = [("{z}", zoom), ("{x}", x), ("{y}", y), ("{-y}", (1 << zoom) - 1 - y)];
        numbers.iter().fold(self.template.clone(), |url, (blank, number)| {
            url.replace(blank, &number.to_string())
        })
    }
}
