//! What each key does, and the list that tells the user so.

use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::grid::Transform;

/// The panels that open and close. The status panel is always there, unless all are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Help,
    World,
    Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    RunOrPause,
    Step,
    Faster,
    Slower,
    Reset,
    NewSoup,
    Clear,
    Zoom { inwards: bool },
    Pan([i64; 2]),
    FitPattern,
    FitGrid,
    FullScreen,
    NextTheme,
    Toggle(Panel),
    HidePanels,
    Turn(Transform),
    Undo,
    Copy,
    Paste,
    Save,
    Screenshot,
    Escape,
    Quit,
}

/// The modifier for shortcuts, as the help names it.
pub const COMMAND: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

/// Sections of keys and what they do. `^` stands for [`COMMAND`].
pub const HELP: [(&str, &[(&str, &str)]); 4] = [
    (
        "Time",
        &[
            ("Space, Enter", "run or pause"),
            ("N, Tab", "one step"),
            ("+  -", "faster, slower"),
            ("R", "back to the start"),
            ("S", "a new soup"),
            ("Delete", "clear"),
        ],
    ),
    (
        "View",
        &[
            ("wheel, [  ]", "zoom at the pointer"),
            ("right or middle drag", "pan"),
            ("arrows", "pan"),
            ("F, Shift+F", "fit the pattern, the grid"),
            ("T", "next theme"),
            ("F11", "full screen"),
        ],
    ),
    (
        "Editing",
        &[
            ("left drag", "draw or erase"),
            ("^Z", "undo"),
            ("^C, ^V", "copy RLE, paste a stamp"),
            ("<  >  X  Y", "turn or flip the stamp"),
            ("drop a file", "open a pattern or a rule"),
            ("^S, F12", "save, screenshot"),
        ],
    ),
    (
        "Panels",
        &[
            ("W", "world: patterns, rules, soups"),
            ("E", "rule editor"),
            ("H, ?", "this list"),
            ("P", "hide or show all panels"),
            ("Esc", "close a panel, then quit"),
            ("^Q", "quit"),
        ],
    ),
];

/// The key that was pressed. On a layout of another alphabet, it is what a US keyboard has there.
pub fn latin(logical: &Key, physical: PhysicalKey) -> Key {
    let stand_in: Option<String> = match (logical, physical) {
        (Key::Character(text), PhysicalKey::Code(code)) if !text.is_ascii() => match code {
            KeyCode::BracketLeft => Some("[".into()),
            KeyCode::BracketRight => Some("]".into()),
            KeyCode::Comma => Some(",".into()),
            KeyCode::Period => Some(".".into()),
            letter => format!("{letter:?}").strip_prefix("Key").map(Into::into),
        },
        _ => None,
    };
    stand_in.map_or_else(|| logical.clone(), |text| Key::Character(text.into()))
}

impl Action {
    pub fn of(key: &Key, modifiers: ModifiersState) -> Option<Self> {
        let command = if cfg!(target_os = "macos") {
            modifiers.super_key()
        } else {
            modifiers.control_key() && !modifiers.alt_key()
        };
        // A slip such as Alt+S must not act as S. Symbols may need AltGr or Option to be typed.
        let is_held = modifiers.control_key() || modifiers.alt_key() || modifiers.super_key();
        Some(match key {
            Key::Character(text)
                if is_held && !command && text.chars().all(char::is_alphabetic) =>
            {
                return None;
            }
            Key::Named(NamedKey::Space | NamedKey::Enter) => Self::RunOrPause,
            Key::Named(NamedKey::Tab) if !modifiers.alt_key() => Self::Step,
            // A Mac's key marked Delete is Backspace.
            Key::Named(NamedKey::Delete | NamedKey::Backspace) => Self::Clear,
            Key::Named(NamedKey::ArrowLeft) => Self::Pan([-1, 0]),
            Key::Named(NamedKey::ArrowRight) => Self::Pan([1, 0]),
            Key::Named(NamedKey::ArrowUp) => Self::Pan([0, -1]),
            Key::Named(NamedKey::ArrowDown) => Self::Pan([0, 1]),
            Key::Named(NamedKey::F1) => Self::Toggle(Panel::Help),
            Key::Named(NamedKey::F11) => Self::FullScreen,
            Key::Named(NamedKey::F12) => Self::Screenshot,
            Key::Named(NamedKey::Escape) => Self::Escape,
            Key::Character(text) => match (command, text.to_lowercase().as_str()) {
                (true, "z") => Self::Undo,
                (true, "c") => Self::Copy,
                (true, "v") => Self::Paste,
                (true, "s") => Self::Save,
                (true, "q") => Self::Quit,
                (false, "n") => Self::Step,
                (false, "+" | "=") => Self::Faster,
                (false, "-" | "_") => Self::Slower,
                (false, "r") => Self::Reset,
                (false, "s") => Self::NewSoup,
                (false, "]") => Self::Zoom { inwards: true },
                (false, "[") => Self::Zoom { inwards: false },
                (false, "f") if modifiers.shift_key() => Self::FitGrid,
                (false, "f") => Self::FitPattern,
                (false, "t") => Self::NextTheme,
                (false, "h" | "?") => Self::Toggle(Panel::Help),
                (false, "w") => Self::Toggle(Panel::World),
                (false, "e") => Self::Toggle(Panel::Rule),
                (false, "p") => Self::HidePanels,
                (false, ">" | ".") => Self::Turn(Transform::TurnClockwise),
                (false, "<" | ",") => Self::Turn(Transform::TurnAnticlockwise),
                (false, "x") => Self::Turn(Transform::FlipLeftRight),
                (false, "y") => Self::Turn(Transform::FlipTopBottom),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Whether holding the key down does it again.
    pub fn repeats(self) -> bool {
        matches!(
            self,
            Self::Step
                | Self::Faster
                | Self::Slower
                | Self::Zoom { .. }
                | Self::Pan(_)
                | Self::Undo
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cyrillic_layout_has_the_letters_and_the_punctuation() {
        for (typed, place, action) in [
            ("т", KeyCode::KeyN, Action::Step),
            ("х", KeyCode::BracketLeft, Action::Zoom { inwards: false }),
            ("ъ", KeyCode::BracketRight, Action::Zoom { inwards: true }),
            ("Б", KeyCode::Comma, Action::Turn(Transform::TurnAnticlockwise)),
            ("Ю", KeyCode::Period, Action::Turn(Transform::TurnClockwise)),
            // A Latin layout keeps its own arrangement.
            ("+", KeyCode::BracketRight, Action::Faster),
        ] {
            let key = latin(&Key::Character(typed.into()), PhysicalKey::Code(place));
            assert_eq!(Action::of(&key, ModifiersState::empty()), Some(action), "{typed}");
        }
    }

    #[test]
    fn a_wrong_modifier_does_not_replace_the_cells() {
        let s = Key::Character("s".into());
        let bracket = Key::Character("]".into());
        assert_eq!(Action::of(&s, ModifiersState::empty()), Some(Action::NewSoup));
        assert_eq!(Action::of(&s, ModifiersState::ALT), None);
        assert_eq!(Action::of(&bracket, ModifiersState::ALT), Some(Action::Zoom { inwards: true }));
    }
}
