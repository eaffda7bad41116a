//! What Scoria promises beyond Vulkan. Other drivers are not expected to pass these.

mod allocators;
mod caches;
mod capacity;
mod checking;
mod guards;
mod guest;
mod lifetimes;
mod refusals;
mod repeatability;
mod scarcity;
mod tiers;
mod time_limit;
