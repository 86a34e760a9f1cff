//! The commands and environments in `docker-compose.yml` and the `Dockerfile`, with loopback for the network and a
//! temporary folder for the volumes.

use crate::support::{programs::*, *};
use crate::{caddy, swap};
use rustix::process::Signal;
use std::net::SocketAddr;
use std::process::Command;

fn compose() -> Value {
    let mut file: serde_norway::Value = serde_norway::from_str(include_str!("../../docker-compose.yml")).unwrap();
    file.apply_merge().unwrap();
    serde_json::to_value(file).unwrap()
}

fn instructions(name: &str) -> impl Iterator<Item = &'static str> {
    include_str!("../../Dockerfile").lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(' '))
}

/// What a container of our image runs for this instruction, with one place in its environment moved.
fn container(service: &Value, instruction: &str, listen: SocketAddr, (from, to): (&str, &str)) -> Command {
    assert_has(service, json!({"build": "."}));
    assert!(["command", "entrypoint", "healthcheck"].iter().all(|key| service[key].is_null()));
    let line = instructions(instruction).next().unwrap();
    let words: Vec<String> = serde_json::from_str(&line[line.find('[').unwrap()..]).unwrap();
    assert_eq!(words[0], "gridcade");
    let mut settings: std::collections::HashMap<_, _> =
        instructions("ENV").map(|setting| setting.split_once('=').unwrap()).collect();
    let own = service["environment"].as_object().into_iter().flatten();
    settings.extend(own.map(|(name, value)| (name.as_str(), value.as_str().unwrap())));
    let mut command = Process::command();
    command.args(&words[1..]).envs(&settings);
    command.env("GRIDCADE_LISTEN", swap(settings["GRIDCADE_LISTEN"], "0.0.0.0:8080", listen));
    command.env("GRIDCADE_STORE", swap(settings["GRIDCADE_STORE"], from, to));
    command
}

#[tokio::test]
async fn plain_up_is_one_healthy_server_that_keeps_its_scores_in_the_volume() {
    let (file, volume, address) = (compose(), tempfile::tempdir().unwrap(), free_address());
    let services = file["services"].as_object().unwrap().values();
    let [service] = services.filter(|service| service["profiles"].is_null()).collect::<Vec<_>>()[..] else {
        panic!("plain `up` must start one container")
    };
    let (_, mount) = service["volumes"][0].as_str().unwrap().split_once(':').unwrap();
    let run = |instruction| container(service, instruction, address, (mount, volume.path().to_str().unwrap()));

    refuses(&mut run("HEALTHCHECK"), "is not healthy").await;
    let mut server = Process::spawn(&mut run("ENTRYPOINT"));
    succeeds(&mut run("HEALTHCHECK")).await;
    server.player("Ada").await.earn(4).await;
    assert!(server.exit(Signal::TERM).await.success());
    Process::spawn(&mut run("ENTRYPOINT")).await_scores(1).await;
}

#[tokio::test]
async fn the_cluster_profile_is_one_service_that_outlasts_either_node() {
    let (file, volume) = (compose(), tempfile::tempdir().unwrap());
    let services = &file["services"];
    assert!(["valkey", "node1", "node2"].iter().all(|name| services[name]["ports"].is_null()));
    let [store, balancer, first, second] = std::array::from_fn(|_| free_address());

    let words: Vec<String> = serde_json::from_value(services["valkey"]["command"].clone()).unwrap();
    let mut valkey = Command::new(&words[0]);
    valkey.args(&words[1..]).args(["--bind", &store.ip().to_string(), "--port", &store.port().to_string()]);
    let _valkey = Program::serve(valkey.current_dir(&volume), store).await;
    let start = |name: &str, address| {
        Process::spawn(&mut container(&services[name], "ENTRYPOINT", address, ("valkey:6379", &store.to_string())))
    };
    let mut nodes = [("node1", first), ("node2", second)].map(|(name, address)| (name, start(name, address)));
    let sites =
        swap(file["configs"]["balancer"]["content"].as_str().unwrap(), ":8081", format!(":{}", balancer.port()));
    let _balancer =
        caddy(volume.path(), balancer, &swap(&swap(&sites, "node1:8080", first), "node2:8080", second)).await;

    let site = Address(balancer);
    let mut ada = Client::connect(balancer, &[("origin", &format!("http://{balancer}"))]).await.unwrap();
    ada.hello(json!({})).await;
    ada.begin("2048", "classic", json!({})).await;
    for (name, node) in &mut nodes {
        assert_eq!(node.log(), "");
        assert!(node.exit(Signal::TERM).await.success());
        let board = ada.mirror.state().clone();
        ada = site.rejoin(&ada).await;
        assert_eq!(ada.mirror.state(), &board);
        ada.slide_until(board["boards"][0]["score"].as_u64().unwrap() + 1).await;
        *node = start(name, node.0);
    }
    assert_eq!(ada.ask(json!({"type": "leave"}), "over").await["stored"], true);
    site.await_scores(1).await;
}
