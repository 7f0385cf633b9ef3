//! include/orogen.h is what cbindgen makes of the code. `OROGEN_BLESS=1` writes it anew.

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
    let mut header = Vec::new();
    bindings.unwrap().write(&mut header);
    if std::env::var_os("OROGEN_BLESS").is_some() {
        std::fs::write("include/orogen.h", &header).unwrap();
    }
    assert!(std::fs::read("include/orogen.h").unwrap() == header, "run this with OROGEN_BLESS=1");
}
