//! `hello` and `rename`: which player is on a connection.

use crate::accounts::{Account, Cost};
use crate::error::Error;
use crate::ids::Token;
use crate::names::{self, NameRule};
use crate::people::Person;
use crate::protocol::{self, Hello, Identity, ServerMessage};
use crate::runtime::{Outbox, Role};
use crate::search;
use crate::web::App;
use crate::web::session_handle::Visitor;

/// What the store keeps beside a name and its search keys: ids, a time, and its own bookkeeping.
const STORED_NAME_BYTES: usize = 80;

/// What a connection's `hello` settled.
pub struct Greeting {
    token: Token,
    pub person: Person,
    pub bot: bool,
    /// It asked for a whole snapshot in place of each diff.
    whole_states: bool,
}

impl Greeting {
    pub async fn new(app: &App, account: &Account, hello: Hello) -> Result<Greeting, Error> {
        let known_token: Option<Token> = unless_blank(hello.token).map(|token| token.parse()).transpose()?;
        let token = known_token.unwrap_or_else(Token::random);
        let id = app.hub.exclusions.admit(&token)?;
        let person = match known_token {
            Some(_) => app.hub.person(id).await,
            None => app.hub.names.newcomer(id),
        };
        let greeting =
            Greeting { token, person, bot: hello.bot == Some(true), whole_states: hello.diffs == Some(false) };
        // A program that always gives a name can still play where names are generated.
        if let Some(name) = unless_blank(hello.name)
            && app.config.names != NameRule::Generated
        {
            greeting.rename(app, account, &name)?;
            app.hub.show_new_name(greeting.person.id());
        }
        Ok(greeting)
    }

    /// Refuses a player who has been barred or erased since `hello`.
    pub fn check(&self, app: &App) -> Result<(), Error> {
        app.hub.exclusions.admit(&self.token)?;
        app.hub.exclusions.check(self.person.id())
    }

    pub fn rename(&self, app: &App, account: &Account, typed: &str) -> Result<(), Error> {
        let name = names::clean(typed)?;
        // The name that a player already has is not judged again: it may be older than the rule.
        if self.person.is_unread() || name != self.person.name() {
            app.config.names.check(&name)?;
            account.spend(Cost::Creation)?;
            // The index holds each key twice.
            let key_bytes = 2 * search::keys(&name).concat().len();
            account.spend(Cost::Stored(STORED_NAME_BYTES + name.len() + key_bytes))?;
            app.hub.rename(&self.person, name);
        }
        Ok(())
    }

    pub fn send_welcome(&self, app: &App, outbox: &Outbox) {
        outbox.send(&ServerMessage::Welcome {
            protocol: protocol::VERSION,
            player: Identity { id: self.person.id(), name: self.person.name() },
            token: self.token.reveal(),
            build: &app.assets.build,
        });
    }

    pub fn visitor(&self, role: Role) -> Visitor {
        Visitor { person: self.person.clone(), bot: self.bot, role, whole_states: self.whole_states }
    }
}

fn unless_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
