//! The `fairweight` command.

fn main() -> std::process::ExitCode {
    fairweight::Lab::new().main()
}
