//! The `lifegrid` command.

fn main() -> std::process::ExitCode {
    // Mesa looks for Wayland whenever adapters are listed. Without this variable, as in containers
    // and batch jobs, each run would print two to four false `error:` lines.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started, so nothing else reads the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    lifegrid::run_command_line()
}
