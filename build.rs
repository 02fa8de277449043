//! Compiles `proto/` with protox, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=proto");
    #[cfg(feature = "grpc")]
    compile_contract()?;
    Ok(())
}

#[cfg(feature = "grpc")]
fn compile_contract() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    use prost::Message;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let files = ["dictionary", "puzzle", "solver"].map(|name| format!("rungs/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["proto"])?;
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure().compile_fds(descriptors.clone())?;

    // Every RPC as a variant, so that a new one fails each `match` that must know of it.
    let (mut variants, mut table) = (String::new(), String::new());
    for file in &descriptors.file {
        for service in &file.service {
            for name in service.method.iter().map(|method| method.name()) {
                let path = format!("/{}.{}/{name}", file.package(), service.name());
                variants += &format!("{name},");
                table += &format!("({path:?}, {name:?}, Rpc::{name}),");
            }
        }
    }
    let rpcs = format!(
        "#[derive(Clone, Copy)] enum Rpc {{ {variants} }}\n\
         const RPCS: &[(&str, &str, Rpc)] = &[{table}];"
    );
    fs::write(out.join("rpcs.rs"), rpcs)?;

    // The server's own stubs, in which Solve's messages stay as bytes.
    let stubs = out.join("service");
    fs::create_dir_all(&stubs)?;
    tonic_prost_build::configure()
        .out_dir(stubs)
        .build_client(false)
        .codec_path("crate::service::wire::Codec")
        .extern_path(".rungs.v1", "crate::proto")
        .extern_path(".rungs.v1.CheckRequest", "crate::service::wire::CountedCheck")
        .extern_path(".rungs.v1.RateRequest", "crate::service::wire::CountedRate")
        .extern_path(".rungs.v1.SolveRequest", "crate::service::wire::RawBatch")
        .extern_path(".rungs.v1.SolveResponse", "crate::service::wire::RawAnswers")
        .compile_fds(descriptors)?;
    Ok(())
}
