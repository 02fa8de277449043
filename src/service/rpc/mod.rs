//! The handlers, and the table of which one serves each method of the contract.
//!
//! A handler runs on the I/O runtime. It validates, converts, and leaves the work to the engine.

mod dictionaries;
mod puzzles;
mod respond;
mod solve;

use std::sync::LazyLock;

pub use self::respond::Method;
use self::respond::{client_stream, server_stream, two_way_stream, unary};
use super::credentials::Access::{Open, Play, Read, Write};

pub const REFLECTION: &str = "Reflection";

static SERVICES: LazyLock<[(&str, Vec<Method>); 3]> = LazyLock::new(|| {
    let dictionary = vec![
        client_stream("RegisterDictionary", Write, dictionaries::register),
        unary("GetDictionary", Read, dictionaries::get),
        unary("LookUpWords", Play, dictionaries::look_up),
        server_stream("ExportDictionary", Read, dictionaries::export),
        unary("ListDictionaries", Read, dictionaries::list),
        unary("DeleteDictionary", Write, dictionaries::delete),
    ];
    let puzzle = vec![
        server_stream("Generate", Read, puzzles::generate).open_ended(),
        unary("Check", Play, puzzles::check),
        unary("Rate", Read, puzzles::rate),
        unary("CountPuzzles", Read, puzzles::count).open_ended(),
        server_stream("Schedule", Read, puzzles::schedule).open_ended(),
    ];
    let solver = vec![
        two_way_stream("Solve", Read, solve::stream),
        unary("SolveOnce", Play, solve::once),
        server_stream("MapDistances", Read, solve::map_distances),
    ];
    [
        ("rungs.v1.DictionaryService", dictionary),
        ("rungs.v1.PuzzleService", puzzle),
        ("rungs.v1.SolverService", solver),
    ]
});

pub fn has_service(name: &str) -> bool {
    SERVICES.iter().any(|(known, _)| *known == name)
}

/// The names of the contract's methods.
pub fn method_names() -> impl Iterator<Item = &'static str> {
    SERVICES.iter().flat_map(|(_, methods)| methods).map(|method| method.name)
}

/// The method at a path such as `/rungs.v1.PuzzleService/Check`.
pub fn method(path: &str) -> &'static Method {
    static HEALTH: Method = Method::standard("Health", Open, false);
    static REFLECT: Method = Method::standard(REFLECTION, Read, true);
    static UNKNOWN: Method = Method::standard("Unknown", Read, false);
    let (service, name) =
        path.strip_prefix('/').and_then(|path| path.split_once('/')).unwrap_or_default();
    match SERVICES.iter().find(|(known, _)| *known == service) {
        Some((_, methods)) => methods.iter().find(|method| method.name == name).unwrap_or(&UNKNOWN),
        None if service == "grpc.health.v1.Health" => &HEALTH,
        None if path.starts_with("/grpc.reflection.") => &REFLECT,
        None => &UNKNOWN,
    }
}

#[cfg(test)]
mod tests {
    use crate::service::json::SCHEMA;

    #[test]
    fn every_method_of_the_contract_has_a_handler() {
        let services = SCHEMA.services().filter(|service| service.package_name() == "rungs.v1");
        for rpc in services.flat_map(|service| Vec::from_iter(service.methods())) {
            let found =
                super::method(&format!("/{}/{}", rpc.parent_service().full_name(), rpc.name()));
            assert_eq!((found.name, found.reads_stream), (rpc.name(), rpc.is_client_streaming()));
        }
    }
}
