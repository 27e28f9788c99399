//! The `lifegrid` command.

mod cli;

fn main() -> std::process::ExitCode {
    // Mesa's device-selection layer looks for Wayland whenever adapters are listed. Without a runtime
    // folder, as in containers and batch jobs, each run would print two to four false `error:` lines.
    let is_unset = |name: &str| std::env::var_os(name).is_none();
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset)
    {
        // SAFETY: no other thread has been started, so nothing else reads the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    cli::main(lifegrid::EngineOptions::default())
}
