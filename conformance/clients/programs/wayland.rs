//! vkcube on a headless Weston.

use anyhow::{Context, Result};

use crate::client::{Client, Evidence, Outcome, Peer, is_blank};
use crate::session::Session;

/// conda-forge's lavapipe has no Wayland surface.
pub const CLIENT: Client =
    Client { peer: Peer::DebianLavapipe, ..Client::new("wayland", "vkcube, 600 frames (lavapipe is 22)", run) };

/// Leaves the screen black but for its client.
const BARE_DESKTOP: &str = "[shell]\npanel-position=none\nbackground-color=0xff000000\nstartup-animation=none\n";

fn run(session: &Session) -> Result<Outcome> {
    // The path of a socket has to be short.
    let runtime = tempfile::tempdir()?;
    let socket = runtime.path().join("wayland");
    let mut weston = session.command("weston", "--backend=headless-backend.so --use-pixman --debug --socket=wayland");
    weston.arg("--config").arg(session.input("weston.ini", BARE_DESKTOP)?).env("XDG_RUNTIME_DIR", runtime.path());
    let mut weston = session.start("weston", &mut weston)?;
    weston.watch(|| Ok(socket.exists().then_some(())))?;

    let cube = |arguments: &str| {
        let mut cube = session.command(session.package("tools/bin/vkcube"), &format!("--wsi wayland {arguments}"));
        cube.env("WAYLAND_DISPLAY", &socket);
        cube
    };
    let picture = session.start("picture", &mut cube(""))?.watch(|| {
        let shots = tempfile::tempdir()?;
        let mut shoot = session.command("weston-screenshooter", "");
        session.run("screenshot", shoot.env("WAYLAND_DISPLAY", &socket).env("XDG_PICTURES_DIR", shots.path()))?;
        let shot = std::fs::read_dir(shots.path())?.next().context("Weston saved no screenshot")??;
        std::fs::copy(shot.path(), session.directory.join("screen.png"))?;
        Ok(Some(session.picture("screen.png")?).filter(|picture| !is_blank(picture)))
    })?;
    let mailbox = session.run("time", &mut cube("--c 600 --present_mode 1"))?;
    Ok(Outcome::timed(mailbox.after("Selected GPU")?, Evidence::Animation(picture), mailbox.milliseconds))
}
