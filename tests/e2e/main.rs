//! The real binary against real compilers, sshd, Slurm, Lmod, Open MPI and Neovim.
#![cfg(target_os = "linux")]

#[macro_use]
mod support;

mod builds;
mod corpus;
mod examples;
mod failures;
mod hostile_text;
mod java;
mod language_server;
mod profilers;
mod reading;
mod resuming;
mod schemas;
mod ssh;
mod typescript;
