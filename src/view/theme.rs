//! Colours, as 0xRRGGBB.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub name: &'static str,
    pub background: u32,
    /// A live cell when it is young, middle-aged and old.
    pub ages: [u32; 3],
    /// A cell that has just died. It fades to the background.
    pub trail: u32,
    pub line: u32,
    /// Beyond a dead edge, and the edge itself.
    pub outside: u32,
    pub border: u32,
}

/// The first is the default.
pub const THEMES: [Theme; 4] = [
    Theme {
        name: "Aurora",
        background: 0x060912,
        ages: [0xd8fff0, 0x35d6b4, 0x3f6fe8],
        trail: 0x47268a,
        line: 0x141a2b,
        outside: 0x1a1d29,
        border: 0x66709a,
    },
    Theme {
        name: "Ember",
        background: 0x0c0605,
        ages: [0xfff2c2, 0xffa032, 0xc8432a],
        trail: 0x6e1a22,
        line: 0x21130f,
        outside: 0x241c1a,
        border: 0x94705c,
    },
    Theme {
        name: "Classic",
        background: 0x303030,
        ages: [0xffffff; 3],
        trail: 0x303030,
        line: 0x505050,
        outside: 0x181818,
        border: 0x909090,
    },
    Theme {
        name: "Paper",
        background: 0xf8f5ec,
        ages: [0x1d2230; 3],
        trail: 0xf8f5ec,
        line: 0xddd8c8,
        outside: 0xcfc9b8,
        border: 0x77715f,
    },
];

/// A colour as WGSL's `unpack4x8unorm` takes it.
pub fn packed(colour: u32) -> u32 {
    (colour << 8 | 0xff).swap_bytes()
}

pub fn for_panels(colour: u32) -> egui::Color32 {
    let [_, red, green, blue] = colour.to_be_bytes();
    egui::Color32::from_rgb(red, green, blue)
}
