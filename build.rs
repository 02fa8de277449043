//! Compiles `proto/` with protox, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=proto");
    #[cfg(feature = "grpc")]
    {
        let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
        let files = ["dictionary", "puzzle", "solver"].map(|name| format!("rungs/v1/{name}.proto"));
        let descriptors = protox::compile(files, ["proto"])?;
        std::fs::write(out.join("descriptors.bin"), prost::Message::encode_to_vec(&descriptors))?;
        tonic_prost_build::configure().compile_fds(descriptors)?;
    }
    Ok(())
}
