package preflight

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// apiServicePort is the port of the service named kubernetes.
	apiServicePort = 443
	// guessedHostBits make a range of 256 addresses, which holds both the API's service and the DNS service.
	guessedHostBits = 8
)

// The service ranges that installers use unless told otherwise.
var (
	kubeadmServiceRange = netip.MustParsePrefix("10.96.0.0/12")
	rancherServiceRange = netip.MustParsePrefix("10.43.0.0/16")
)

// serviceRangeSetting matches the API server's flag, or the key of k3s and RKE2. Its group is the first range.
var serviceRangeSetting = regexp.MustCompile(
	`(?:--service-cluster-ip-range=|(?m:^service-cidr:)\s*["']?)([0-9a-fA-F.:]+/\d+)`)

// checkRoute looks for a route to the API's service address. kube-proxy redirects such a connection, but
// only once the kernel has found a route for it, which online is the default route.
func (c *nodeChecker) checkRoute() {
	if c.rules.needsDefaultRoute && c.lacksDefaultRoute() {
		c.report.add(Problem{
			Code:    ClusterNetwork,
			Message: "there is no default route, and " + c.runtimeName + " does not start without one",
			Fix:     "add one, if only through a dummy interface, and make it last in the node's network settings",
		})
		return
	}
	services, isStated := c.statedServiceRange()
	if !isStated {
		services = c.guessServiceRange()
	}
	apiService := services.Addr().Next()
	if !c.lacksRoute(apiService) {
		return
	}
	message := fmt.Sprintf("no route covers the service range %s, "+
		"so CoreDNS and the network plugin will not reach the API server", services)
	fix := fmt.Sprintf("add a default route, or 'ip route add %s dev INTERFACE', "+
		"and make it last in the node's network settings", services)
	if !isStated {
		fix += "; if the cluster has another range, give it with --service-cidr"
	}
	c.report.add(Problem{Code: ClusterNetwork, Message: message, Fix: fix})
}

// statedServiceRange returns the cluster's service addresses, if the options or a control plane's files tell them.
func (c *nodeChecker) statedServiceRange() (netip.Prefix, bool) {
	if c.ServiceRange.IsValid() {
		return c.ServiceRange.Masked(), true
	}
	files := []string{c.staticPodFolder() + "/kube-apiserver.yaml", "/etc/rancher/" + c.runtimeName + "/config.yaml"}
	for _, file := range files {
		content, _, _ := c.node.Read(file)
		match := serviceRangeSetting.FindStringSubmatch(content)
		if match == nil {
			continue
		}
		if services, err := netip.ParsePrefix(match[1]); err == nil {
			return services.Masked(), true
		}
	}
	return netip.Prefix{}, false
}

func (c *nodeChecker) guessServiceRange() netip.Prefix {
	usual := kubeadmServiceRange
	if c.isRancher() {
		usual = rancherServiceRange
	}
	// A worker knows only the DNS service's address, which is near the start of the range.
	for _, item := range c.kubeletSetting("clusterDNS").Items() {
		dns, err := netip.ParseAddr(item.Value)
		if err != nil {
			continue
		}
		if dns.IsPrivate() && !usual.Contains(dns) {
			return netip.PrefixFrom(dns, dns.BitLen()-guessedHostBits).Masked()
		}
	}
	return usual
}

// lacksRoute reports whether the node is known to have no route to an address.
func (c *nodeChecker) lacksRoute(address netip.Addr) bool {
	if c.node.Live() {
		return !kernelHasRoute(address)
	}
	routes, isKnown := c.routes(address.Is6())
	return isKnown && !slices.ContainsFunc(routes, func(route netip.Prefix) bool { return route.Contains(address) })
}

// lacksDefaultRoute goes by the kernel's main tables, which is where k3s and RKE2 look.
func (c *nodeChecker) lacksDefaultRoute() bool {
	ipv4, isKnown := c.routes(false)
	ipv6, _ := c.routes(true)
	isDefault := func(route netip.Prefix) bool { return route.Bits() == 0 }
	return isKnown && !slices.ContainsFunc(slices.Concat(ipv4, ipv6), isDefault)
}

// routes returns the destinations in one of the kernel's tables, and whether the node's files have that.
func (c *nodeChecker) routes(ipv6 bool) (routes []netip.Prefix, exists bool) {
	file := "/proc/net/route"
	parse := parseIPv4Route
	if ipv6 {
		file = "/proc/net/ipv6_route"
		parse = parseIPv6Route
	}
	table, exists, _ := c.node.Read(file)
	for line := range strings.Lines(table) {
		if route, ok := parse(strings.Fields(line)); ok {
			routes = append(routes, route)
		}
	}
	return routes, exists
}

// kernelHasRoute connects a UDP socket, which sends nothing. It has the kernel choose a route, by all of its tables.
func kernelHasRoute(address netip.Addr) bool {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, apiServicePort)))
	if err != nil {
		return false
	}
	return conn.Close() == nil
}

// The columns of the kernel's route tables. Numbers are in hexadecimal.
const (
	ipv4Device      = 0 // "*" for a route that rejects
	ipv4Destination = 1
	ipv4Mask        = 7
	ipv6Destination = 0
	ipv6Length      = 1
	// routeColumns is the least that a line of either table has.
	routeColumns = 8
)

// parseIPv4Route reads a line of /proc/net/route, as a little-endian machine writes it.
func parseIPv4Route(columns []string) (netip.Prefix, bool) {
	if len(columns) < routeColumns || columns[ipv4Device] == "*" {
		return netip.Prefix{}, false
	}
	destination, err := strconv.ParseUint(columns[ipv4Destination], 16, 32)
	if err != nil {
		return netip.Prefix{}, false
	}
	mask, err := strconv.ParseUint(columns[ipv4Mask], 16, 32)
	if err != nil {
		return netip.Prefix{}, false
	}
	var address [4]byte
	binary.LittleEndian.PutUint32(address[:], uint32(destination))
	return netip.PrefixFrom(netip.AddrFrom4(address), bits.OnesCount64(mask)), true
}

// parseIPv6Route reads a line of /proc/net/ipv6_route. Its last column is the device, and the kernel puts the
// routes that reject on loopback.
func parseIPv6Route(columns []string) (netip.Prefix, bool) {
	if len(columns) < routeColumns || columns[len(columns)-1] == "lo" {
		return netip.Prefix{}, false
	}
	length, err := strconv.ParseUint(columns[ipv6Length], 16, 8)
	if err != nil {
		return netip.Prefix{}, false
	}
	destination, _ := hex.DecodeString(columns[ipv6Destination])
	address, ok := netip.AddrFromSlice(destination)
	return netip.PrefixFrom(address, int(length)), ok
}
