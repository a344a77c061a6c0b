//! One login a host, shared by every run of a process.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use heatline_cluster::Shell;
use heatline_cluster::ssh::{self, Asking, Destination, Login, Person};
use heatline_protocol::make;
use heatline_protocol::run::{Prompt, PromptKind};

use crate::{Result, User, printable};

type Slot = Arc<Mutex<Option<Arc<Login>>>>;

#[derive(Default)]
pub struct Connections {
    /// `None` is this machine.
    hosts: Mutex<HashMap<Option<Destination>, Slot>>,
}

impl Connections {
    /// With no user, a login that asks anything fails.
    pub(crate) fn get(
        &self,
        destination: Option<Destination>,
        user: Option<&dyn User>,
    ) -> Result<Arc<Login>> {
        let slot = self
            .hosts
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(destination.clone())
            .or_default()
            .clone();
        // Held while logging in, so that two runs do not both ask for a code.
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(login) = slot.as_ref().filter(|login| login.shell.is_alive()) {
            return Ok(login.clone());
        }
        let login = match destination {
            Some(destination) => ssh::connect(&destination, &Asker(user))?,
            None => Login { shell: Shell::local()?, needed_a_person: false },
        };
        Ok(slot.insert(Arc::new(login)).clone())
    }
}

struct Asker<'a>(Option<&'a dyn User>);

impl Person for Asker<'_> {
    fn ask(&self, host: &str, asking: Asking, question: &str) -> Option<String> {
        let kind = match asking {
            Asking::Secret => PromptKind::Secret,
            Asking::Text => PromptKind::Text,
            Asking::Confirmation => PromptKind::Confirm,
        };
        self.0?.ask(make!(Prompt { host: host.to_owned(), kind, message: printable(question) }))
    }

    fn has_terminal(&self) -> bool {
        self.0.is_some_and(User::has_terminal)
    }
}
