//! The system's dialogs for choosing a file.

use std::path::Path;
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use super::messages::{Pick, Picked};

/// Nobody cancels a dialog this soon, so there was none. `rfd` does not tell the two apart.
const TOO_SOON: Duration = Duration::from_millis(600);

/// Shows a dialog that starts at `suggestion`. The window carries on, and `done` gets the answer.
pub fn ask(
    window: &Window,
    pick: Pick,
    suggestion: &Path,
    done: impl FnOnce(Picked) + Send + 'static,
) {
    let folder =
        std::path::absolute(suggestion).ok().and_then(|path| Some(path.parent()?.to_owned()));
    let dialog =
        AsyncFileDialog::new().set_parent(window).set_directory(folder.unwrap_or_default());
    match pick {
        Pick::Open => wait(dialog.set_title("Open a pattern or a rule").pick_file(), done),
        Pick::SaveAs => {
            let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
            let title = "Save as .rle, .mc, .cells, .lif, .txt, .png or .lgrid";
            wait(dialog.set_title(title).set_file_name(name).save_file(), done);
        }
    }
}

fn wait(
    answer: impl Future<Output = Option<FileHandle>> + Send + 'static,
    done: impl FnOnce(Picked) + Send + 'static,
) {
    let start = Instant::now();
    std::thread::spawn(move || {
        done(match pollster::block_on(answer) {
            Some(file) => Picked::File(file.path().to_owned()),
            None if start.elapsed() < TOO_SOON => Picked::Unavailable,
            None => Picked::Nothing,
        });
    });
}
