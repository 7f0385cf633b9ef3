//! Reading tables of placements.

use glam::DVec3;

use crate::Terrain;
use crate::formats::objects::Reader;
use crate::tests::objects::gltf::folder_with_wall;

/// Each object's foot, and where its model's x axis points.
fn read(table: impl AsRef<[u8]>) -> crate::Result<Vec<[DVec3; 2]>> {
    let (folder, mut reader) = (folder_with_wall(), Reader::default());
    let ramp = Terrain::from_heights([2, 2], [2000.0; 2], vec![0.0, 200.0, 0.0, 200.0])?;
    reader.add(&folder.write("town.csv", table), Some(&ramp))?;
    assert_eq!(reader.source.models.len(), 1);
    let rounded = |it: DVec3| (it * 1e4).round() / 1e4;
    let objects = reader.source.objects.iter().map(|it| it.transform);
    Ok(objects.map(|it| [it.translation, it.matrix3.x_axis].map(rounded)).collect())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = [
        [DVec3::new(1250.5, 125.05, 30.0), DVec3::new(0.0, 0.0, -2.5)],
        [DVec3::new(10.0, -7.0, 1500.0), DVec3::X],
    ];
    let clean = "model,x,z,y,yaw,scale\nwall.gltf,1250.5,30,,90,2.5\nwall.gltf,10,1500,-7,,\n";
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(clean.replace(',', "\t").encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf16).unwrap(), expected);
    for table in [
        clean,
        &format!("```csv\n{}```\n", clean.replace("1250.5", "１２５０．５")),
        &clean.replace('\n', "\r"),
        "\u{feff}Town plan;;;\r\n\r\nMODEL;X (m);Z;Y;Yaw;Scale;\r\n;;;;;\r\nwall.gltf;1250,5;30;;90;2,5;\r\n\r\nwall.gltf;10;1500;−7\r\n",
        "sep=;\nmodel;x;z;y;yaw;scale\nwall.gltf;1.250,5;30;;90;2,5\nwall.gltf;10;1.500;-7;;",
        "note, z, x, model, scale, yaw, y\n\"a, b\", 30,\"1,250.5\", \"wall.gltf\", 2.5, 90,\n# a comment\n,\"1,500\",1e1,wall.gltf,,,-7\n",
        "model,x,z,y,yaw,scale\nwall.gltf,\"1 250,5\",30,,90,\"2,5\"\nwall.gltf,10,1500,-7,,\n",
    ] {
        assert_eq!(read(table).unwrap(), expected, "{table}");
    }
}

#[test]
fn a_bad_table_is_refused_with_its_row() {
    for (rows, cause) in [
        ("gone.glb,1,1,1", "row 4: "),
        ("gone.glb,1,1,1", "gone.glb: cannot open"),
        ("wall.gltf,NaN,1,1", "row 4: x 'NaN' is not a finite number"),
        ("wall.gltf,1,,1", "row 4: z is empty"),
        (",1,1,1", "row 4: model is empty"),
        ("wall.gltf,1,1,0", "row 4: the scale is 0"),
        ("wall.gltf,2001,1,1", "row 4: x 2001, z 1 is off the terrain"),
        ("wall.gltf,1,5,2,5,1", "row 4: there are more values"),
        ("wall.gltf,\"1,250\",1,1", "row 4: x '1,250' could be thousands or a fraction"),
        ("wall.gltf,1.2.3,1,1", "row 4: x '1.2.3' is not"),
    ] {
        let error =
            read(format!("model,x,z,scale\nwall.gltf,1,1,1\n\n{rows}\n")).unwrap_err().to_string();
        assert!(error.contains("town.csv: ") && error.contains(cause), "{error}");
    }
    for (table, cause) in [
        ("", "empty scene"),
        ("model,x,z\n", "empty scene"),
        ("model,x,y\n", "no column 'z'"),
        ("wall.gltf,1,1", "no header"),
        ("model,x,z,X", "two columns"),
    ] {
        let error = read(table).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
