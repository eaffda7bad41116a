//! llama.cpp with SmolLM2-135M at Q4_0, against its own CPU path.

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const CLIENT: Client = Client::new("llama", "llama.cpp, a token of SmolLM2-135M at Q4_0", run);

const TOKENS: u32 = 8;

const TEXT: &str = "The river rises in the hills above the town and flows south to the sea. In the spring, when the snow \
    melts, the water is cold and fast, and the children are told to stay away from it. By the end of the summer it is \
    slow and shallow, and they spend every afternoon there, looking for fish under the stones.";

fn run(session: &Session) -> Result<Outcome> {
    let llama = |log: &str, tool: &str, arguments: &str| {
        let mut command = session.command(session.package("llama/bin").join(tool), arguments);
        // Without this, it passes over a device that is a CPU.
        command.env("GGML_VK_VISIBLE_DEVICES", "0");
        session.run(log, command.arg("--model").arg(session.package("model.gguf")))
    };
    session.input("text.txt", TEXT)?;
    // Of these 16 tokens, 15 take the matrix kernels and the last takes the vector ones.
    let perplexity = |device: &str| {
        let arguments = format!("--file text.txt -c 16 -b 16 -ub 15 --chunks 2 --no-warmup --device {device}");
        llama(device, "llama-perplexity", &arguments)?.number("PPL =")
    };
    let relative = (perplexity("Vulkan0")?.ln() / perplexity("none")?.ln() - 1.0).abs();
    let bench = llama("bench", "llama-bench", &format!("-ngl 99 -p 0 -n {TOKENS} -r 4 -o json"))?;
    let fastest = bench.after("\"samples_ns\":")?.split(['[', ',', ']']).filter_map(|time| time.trim().parse().ok());
    let milliseconds = fastest.fold(f64::INFINITY, f64::min) / 1e6 / f64::from(TOKENS);
    Ok(Outcome::timed(bench.after("\"gpu_info\":")?, Evidence::Error { relative, limit: 0.02 }, milliseconds))
}
