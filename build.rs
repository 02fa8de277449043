//! Compiles `proto/` with protox, so that building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=proto");
    #[cfg(feature = "grpc")]
    compile_contract()?;
    Ok(())
}

#[cfg(feature = "grpc")]
fn compile_contract() -> Result<(), Box<dyn std::error::Error>> {
    use std::collections::BTreeSet;
    use std::path::PathBuf;
    use std::{env, fs};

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

    // The server's own stubs. Requests reach their handlers as bytes, to be charged
    // before they are decoded, and streamed responses wait as bytes.
    let stubs = out.join("service");
    fs::create_dir_all(&stubs)?;
    let mut server = tonic_prost_build::configure()
        .out_dir(stubs)
        .build_client(false)
        .codec_path("crate::service::wire::Codec")
        .extern_path(".rungs.v1", "crate::proto");
    let services = descriptors.file.iter().flat_map(|file| &file.service);
    let mut messages = BTreeSet::new();
    for method in services.flat_map(|service| &service.method) {
        messages.insert(method.input_type());
        messages.extend(method.server_streaming().then(|| method.output_type()));
    }
    for message in messages {
        let raw = match message.trim_start_matches(".rungs.v1.") {
            "SolveRequest" => "RawBatch".to_owned(),
            "SolveResponse" => "RawAnswers".to_owned(),
            name => format!("Encoded<crate::proto::{name}>"),
        };
        server = server.extern_path(message, format!("crate::service::wire::{raw}"));
    }
    server.compile_fds(descriptors)?;
    Ok(())
}
