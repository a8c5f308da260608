//! Gives the Windows program its icon and its version.

use std::{env, error::Error, fs::File, io::BufReader, path::PathBuf};

const ICON: &str = "../../assets/icon.png";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ICON}");
    if env::var("CARGO_CFG_TARGET_OS")? != "windows" {
        return Ok(());
    }
    let mut icon = ico::IconDir::new(ico::ResourceType::Icon);
    let path = PathBuf::from(env::var("OUT_DIR")?).join("icon.ico");
    icon.add_entry(ico::IconDirEntry::encode(&ico::IconImage::read_png(BufReader::new(File::open(ICON)?))?)?);
    icon.write(File::create(&path)?)?;
    // A type check from another system has no resource compiler, and needs none.
    if let Err(cause) = winresource::WindowsResource::new().set_icon(&path.to_string_lossy()).compile() {
        println!("cargo::warning=The program gets no icon: {cause}");
    }
    Ok(())
}
