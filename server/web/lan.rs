//! This machine's address on its network.

use std::net::{IpAddr, SocketAddr};

/// Where other machines reach a server that listens at `listening`, if they can.
pub fn lan_address(listening: SocketAddr) -> Option<SocketAddr> {
    if !listening.ip().is_unspecified() {
        return Some(listening).filter(|_| !listening.ip().is_loopback());
    }
    // Phones are on the Wi-Fi, not on a container bridge or a VPN.
    const VIRTUAL: [&str; 9] = ["docker", "br-", "virbr", "veth", "tun", "utun", "wg", "tailscale", "vmnet"];
    let candidates = if_addrs::get_if_addrs().ok()?.into_iter().filter_map(|interface| {
        let IpAddr::V4(address) = interface.ip() else { return None };
        let is_virtual = VIRTUAL.iter().any(|prefix| interface.name.starts_with(prefix));
        let doubts = (!interface.is_oper_up(), address.is_link_local(), is_virtual, !address.is_private());
        (!address.is_loopback()).then_some((doubts, address))
    });
    candidates.min().map(|(_, address)| (address, listening.port()).into())
}
