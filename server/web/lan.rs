//! This machine's addresses on its networks, with the one that phones most likely reach first.

use schemars::JsonSchema;
use serde::Serialize;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::path::Path;

/// How the names of adapters that only virtual machines and containers can reach begin, in lower case. `veth` also
/// covers Windows' `vEthernet (WSL)`, and `bridge` is macOS's.
const VIRTUAL_NAMES: &[&str] =
    &["docker", "podman", "cni", "br-", "lxc", "lxd", "virbr", "veth", "bridge", "vmnet", "vmware", "vnic", "vbox"];
/// What VirtualBox gives its host. Windows calls that adapter `Ethernet 2`, like a real one.
const VIRTUALBOX_HOST: Ipv4Addr = Ipv4Addr::new(192, 168, 56, 1);

/// Most VPNs have no hardware address. Those that make one up are known by their names,
const VPN_NAMES: &[&str] = &["tap", "zt", "feth", "zerotier", "openvpn", "hamachi", "radmin"];
/// or on Windows by how it begins: TAP-Windows, Cisco, GlobalProtect and Fortinet.
const VPN_HARDWARE: &[&[u8]] = &[&[0x00, 0xff], &[0x00, 0x05, 0x9a], &[0x02, 0x50, 0x41], &[0x00, 0x09, 0x0f]];

/// One of this machine's addresses.
#[derive(Serialize, JsonSchema)]
pub struct LanAddress {
    pub address: IpAddr,
    /// What the system calls the network adapter, such as `Wi-Fi`.
    pub adapter: String,
}

/// Where other machines may reach a server that listens on `listening`, the likeliest first.
pub fn lan_addresses(listening: IpAddr) -> Vec<LanAddress> {
    if listening.is_loopback() {
        return Vec::new();
    }
    if !listening.is_unspecified() {
        return vec![LanAddress { address: listening, adapter: String::new() }];
    }
    let ranked = rank(adapters(), default_route());
    ranked.into_iter().map(|adapter| LanAddress { address: adapter.address.into(), adapter: adapter.name }).collect()
}

/// The likeliest of them, with the port.
pub fn lan_address(listening: SocketAddr) -> Option<SocketAddr> {
    let likeliest = lan_addresses(listening.ip()).into_iter().next()?;
    Some(SocketAddr::new(likeliest.address, listening.port()))
}

/// A container's own addresses reach other containers, but no phone.
pub fn in_container() -> bool {
    let docker_or_podman = Path::new("/.dockerenv").exists() || Path::new("/run/.containerenv").exists();
    docker_or_podman || std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

struct Adapter {
    name: String,
    address: Ipv4Addr,
    /// Tunnels have none.
    hardware: Option<[u8; 6]>,
}

/// From the likeliest to be on the phones' network to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// It leads to the internet. Even a virtual one that does, such as Hyper-V's external switch, is on the LAN.
    DefaultRoute,
    /// Such as a hotspot with no internet, or the Wi-Fi under a VPN.
    Private,
    Public,
    Virtual,
    Vpn,
    /// The adapter gave itself an address, because no router answered.
    LinkLocal,
}

impl Adapter {
    fn kind(&self, default_route: Option<IpAddr>) -> Kind {
        if self.address.is_link_local() {
            Kind::LinkLocal
        } else if self.is_vpn() {
            Kind::Vpn
        } else if default_route == Some(self.address.into()) {
            Kind::DefaultRoute
        } else if self.is_named_like(VIRTUAL_NAMES) || self.address == VIRTUALBOX_HOST {
            Kind::Virtual
        } else if self.address.is_private() {
            Kind::Private
        } else {
            Kind::Public
        }
    }

    fn is_vpn(&self) -> bool {
        let Some(hardware) = self.hardware else { return true };
        self.is_named_like(VPN_NAMES) || VPN_HARDWARE.iter().any(|start| hardware.starts_with(start))
    }

    fn is_named_like(&self, starts: &[&str]) -> bool {
        let name = self.name.to_lowercase();
        starts.iter().any(|start| name.starts_with(start))
    }
}

fn rank(mut adapters: Vec<Adapter>, default_route: Option<IpAddr>) -> Vec<Adapter> {
    adapters.sort_by_key(|adapter| (adapter.kind(default_route), adapter.address));
    adapters
}

/// Those that are connected, and have an IPv4 address: an IPv6 one is too long to read off a screen.
fn adapters() -> Vec<Adapter> {
    let mut adapters = Vec::new();
    for interface in if_addrs::get_if_addrs().unwrap_or_default() {
        let IpAddr::V4(address) = interface.ip() else { continue };
        if interface.is_oper_up() && !address.is_loopback() {
            let hardware = interface.mac_addr.filter(|mac| !mac.is_zero() && !interface.is_p2p);
            adapters.push(Adapter { name: interface.name, address, hardware: hardware.map(|mac| mac.octets()) });
        }
    }
    adapters
}

/// The address from which this machine would reach the internet. Connecting a UDP socket sends nothing: it only has
/// the system choose a route.
fn default_route() -> Option<IpAddr> {
    /// Reserved for examples, so no network has a route of its own to it.
    const FAR_AWAY: (Ipv4Addr, u16) = (Ipv4Addr::new(203, 0, 113, 1), 9);
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(FAR_AWAY).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CARD: Option<[u8; 6]> = Some([0x3c, 0x22, 0xfb, 1, 2, 3]);
    const CISCO: Option<[u8; 6]> = Some([0x00, 0x05, 0x9a, 0x3c, 0x7a, 0x00]);
    const TUNNEL: Option<[u8; 6]> = None;

    /// An adapter's name, address and hardware.
    type Row = (&'static str, &'static str, Option<[u8; 6]>);

    /// In each case, the first adapter is the right one.
    #[test]
    fn the_adapter_that_phones_reach_comes_first() {
        let wifi = ("Wi-Fi", "192.168.201.20", CARD);
        let cases: &[(&str, Option<&str>, &[Row])] = &[
            ("WSL", Some("192.168.201.20"), &[wifi, ("vEthernet (WSL)", "172.22.0.1", CARD)]),
            ("WSL on a hotspot", None, &[wifi, ("vEthernet (WSL)", "172.22.0.1", CARD)]),
            ("VirtualBox on a hotspot", None, &[wifi, ("Ethernet 2", "192.168.56.1", CARD)]),
            ("VMware on a hotspot", None, &[wifi, ("VMware Network Adapter VMnet8", "192.168.5.1", CARD)]),
            ("a Mac's VM on a hotspot", None, &[wifi, ("bridge100", "192.168.64.1", CARD)]),
            ("Docker on a hotspot", None, &[wifi, ("docker0", "172.17.0.1", CARD), ("br-1f", "172.18.0.1", CARD)]),
            ("two real networks", Some("192.168.201.20"), &[wifi, ("Ethernet", "10.0.0.5", CARD)]),
            ("a tunnel takes the route", Some("10.8.0.2"), &[wifi, ("utun4", "10.8.0.2", TUNNEL)]),
            ("a tunnel of any name", Some("198.18.0.1"), &[wifi, ("Meta", "198.18.0.1", TUNNEL)]),
            ("a VPN named like a card", Some("10.9.0.7"), &[wifi, ("Ethernet 3", "10.9.0.7", CISCO)]),
            ("a VPN with hardware", Some("10.8.0.2"), &[wifi, ("tap0", "10.8.0.2", CARD)]),
            ("an unplugged cable", None, &[wifi, ("Ethernet", "169.254.3.4", CARD)]),
            ("a campus", Some("131.111.8.4"), &[("en0", "131.111.8.4", CARD), ("en5", "10.0.0.5", CARD)]),
            ("a campus, no route", None, &[("en0", "131.111.8.4", CARD), ("bridge100", "192.168.64.1", CARD)]),
            (
                "Hyper-V's external switch",
                Some("192.168.1.7"),
                &[("vEthernet (External)", "192.168.1.7", CARD), ("vEthernet (WSL)", "172.22.0.1", CARD)],
            ),
            (
                "a Mac that is the hotspot",
                Some("100.64.0.9"),
                &[("bridge100", "192.168.2.1", CARD), ("utun3", "100.64.0.9", TUNNEL), ("en0", "169.254.9.9", CARD)],
            ),
        ];
        for (case, route, rows) in cases {
            let adapter = |&(name, address, hardware): &Row| Adapter {
                name: name.to_owned(),
                address: address.parse().unwrap(),
                hardware,
            };
            let ranked = rank(rows.iter().rev().map(adapter).collect(), route.map(|route| route.parse().unwrap()));
            let (right_one, ..) = rows[0];
            assert_eq!(ranked[0].name, right_one, "{case}");
            assert_eq!(ranked.len(), rows.len(), "{case}: the others are still offered");
        }
    }
}
