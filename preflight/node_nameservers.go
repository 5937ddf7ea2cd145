package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/mirror/record"
)

// nameserverTimeout is the resolver's own default. A slower nameserver stalls every lookup in the cluster.
const nameserverTimeout = 5 * time.Second

// systemd-resolved puts a stub in /etc/resolv.conf, and the real nameservers in a file of its own.
const (
	resolvedStub = "127.0.0.53"
	resolvedFile = "/run/systemd/resolve/resolv.conf"
)

// checkNameservers examines the resolv.conf that pods inherit. CoreDNS forwards to its nameservers: it
// does not start with none, and stops on finding a loop if they are on loopback.
func (c *nodeChecker) checkNameservers(ctx context.Context) {
	file := c.podsResolvConf()
	content, exists, _ := c.node.Read(file)
	if !exists && !c.node.Live() {
		return
	}
	servers, hasLoopback := parseNameservers(content)
	silent := c.silentNameservers(ctx, servers)
	switch {
	case len(servers) == 0 && hasLoopback:
		c.addNameserverProblem(file, "names only a nameserver on loopback, which in a pod is the pod itself, "+
			"so CoreDNS will stop on finding a loop")
	case len(servers) == 0:
		c.addNameserverProblem(file, "names no nameserver, so CoreDNS will not start")
	case len(silent) == len(servers):
		c.addNameserverProblem(file, fmt.Sprintf("names no nameserver that answers (%s), "+
			"so pods' lookups of the site's hosts will time out", strings.Join(silent, ", ")))
	case len(silent) > 0:
		c.report.notef("%s: the nameserver %s does not answer, which slows every lookup",
			file, strings.Join(silent, ", "))
	}
}

// podsResolvConf returns the file that the kubelet gives to pods.
func (c *nodeChecker) podsResolvConf() string {
	const usual = "/etc/resolv.conf"
	if setting := c.kubeletSetting("resolvConf"); setting != nil {
		return cmp.Or(setting.Text(), usual)
	}
	// kubeadm and k3s look behind systemd-resolved's stub.
	content, _, _ := c.node.Read(usual)
	if strings.Contains(content, resolvedStub) && c.node.Has(resolvedFile) {
		return resolvedFile
	}
	return usual
}

// parseNameservers returns the nameservers of a resolv.conf that a pod can use, and whether it has any on loopback.
func parseNameservers(content string) (servers []string, hasLoopback bool) {
	for line := range strings.Lines(content) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] != "nameserver" {
			continue
		}
		address, err := netip.ParseAddr(fields[1])
		if err != nil {
			continue
		}
		if address.IsLoopback() {
			hasLoopback = true
		} else {
			servers = append(servers, fields[1])
		}
	}
	return servers, hasLoopback
}

func (c *nodeChecker) silentNameservers(ctx context.Context, servers []string) []string {
	if c.nameserverAnswers == nil {
		return nil
	}
	var silent []string
	for _, server := range servers {
		if !c.nameserverAnswers(ctx, net.JoinHostPort(server, "53")) {
			silent = append(silent, server)
		}
	}
	return silent
}

func (c *nodeChecker) addNameserverProblem(file, fault string) {
	path := c.node.Path(file)
	c.report.add(Problem{
		Code:    ClusterNetwork,
		Message: path + " " + fault,
		Fix: "name a nameserver that the site can reach, even one that knows no names; " +
			"dnsmasq on a host's own address will do",
		Origins: []record.Origin{{File: path, Rule: "nameserver"}},
	})
}

// nameserverAnswers reports whether a nameserver replies at all. The question is one that it need not pass on.
func nameserverAnswers(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, nameserverTimeout)
	defer cancel()
	_, err := resolverAt(address).LookupTXT(ctx, "localhost.")
	failure, failed := errors.AsType[*net.DNSError](err)
	if !failed || failure.IsNotFound {
		return true
	}
	// Package net tells these replies from silence only by their text.
	return failure.Err == "server misbehaving" || failure.Err == "lame referral"
}

// resolverAt returns a resolver that asks only the nameserver at an address.
func resolverAt(address string) *net.Resolver {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &net.Resolver{PreferGo: true, Dial: dial}
}
