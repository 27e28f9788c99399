//! Running the real binary in a folder of its own.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::reference::Board;

/// Under an emulator, `.ci/systems` names scripts that start the programs.
pub const BINARY: &str = match option_env!("LIFEGRID_TEST_BINARY") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_lifegrid"),
};

/// The same command on an engine that goes wrong. `tests/bin/faulty.rs` says how.
pub const FAULTY_BINARY: &str = match option_env!("LIFEGRID_TEST_FAULTY_BINARY") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_lifegrid-faulty"),
};

pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Any program, with arguments split at spaces.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("LIFEGRID_CACHE_DIR", self.path("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn faulty(&self, fault: &str, after: u64, arguments: &str) -> Command {
        let mut command = self.program(FAULTY_BINARY, arguments);
        command.env("FAULT", fault).env("FAULT_AFTER", after.to_string());
        command
    }

    /// A shell script, in which `run` is `lifegrid run` on the CPU.
    pub fn script(&self, script: &str) -> Command {
        let mut command = self.program("sh", "-c");
        let define = "run() { \"$0\" run --engine cpu \"$@\"; }";
        command.args([&format!("{define}; {script}"), BINARY]);
        command
    }

    pub fn shell(&self, script: &str) -> Outcome {
        Running::start(&mut self.script(script)).finish()
    }

    pub fn lifegrid(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// `lifegrid run` on the CPU.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.lifegrid(&format!("run --engine cpu {arguments}"))
    }

    pub fn summary(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeded().stdout).unwrap()
    }

    /// What `-o -` printed.
    #[track_caller]
    pub fn board(self) -> Board {
        Board::parse(&self.succeeded().stdout.trim().replace(' ', "").replace('\n', "/"))
    }

    #[track_caller]
    pub fn failed(self, code: i32, message: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(message),
            "wanted {code} and `{message}`, got {:?}: {}",
            self.code,
            self.stderr
        );
        self
    }
}

/// Waits for something that another process will make true. The limit only stops a hang.
#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A child that is killed if a test fails while it runs.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn signal(&mut self, name: &str) {
        send_signal(self.child().id(), name);
    }

    pub fn finish(mut self) -> Outcome {
        wait_until("the program exits", || self.child().try_wait().unwrap().is_some());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

pub fn send_signal(process: u32, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
