//! Compiles `proto/` with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let files = ["dictionary", "puzzle", "solver"].map(|name| format!("rungs/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["proto"])?;
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure().compile_fds(descriptors.clone())?;

    // The server's own stubs, in which Solve's messages stay as bytes.
    let stubs = out.join("service");
    fs::create_dir_all(&stubs)?;
    tonic_prost_build::configure()
        .out_dir(stubs)
        .build_client(false)
        .codec_path("crate::service::wire::Codec")
        .extern_path(".rungs.v1", "crate::proto")
        .extern_path(".rungs.v1.CheckRequest", "crate::service::wire::CountedCheck")
        .extern_path(".rungs.v1.SolveRequest", "crate::service::wire::RawBatch")
        .extern_path(".rungs.v1.SolveResponse", "crate::service::wire::RawAnswers")
        .compile_fds(descriptors)?;
    Ok(())
}
