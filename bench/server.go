//go:build linux

package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// server is a program that listens on loopback.
type server struct {
	host    string
	cmd     *exec.Cmd
	startup time.Duration
}

// startServer runs a shell command with $ADDR set, and waits until it answers as a registry.
func startServer(command string) *server {
	s := &server{host: freeAddress(), cmd: exec.Command("sh", "-c", command)}
	s.cmd.Env = append(os.Environ(), "ADDR="+s.host, "AIRGAP="+*airgap)
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	start := time.Now()
	check(s.cmd.Start())
	for !s.answers() {
		if time.Since(start) > time.Minute {
			log.Panicf("%s did not start", command)
		}
		time.Sleep(5 * time.Millisecond)
	}
	s.startup = time.Since(start)
	return s
}

func startDockerRegistry(dir string) *server {
	const config = `{version: 0.1, log: {level: error, accesslog: {disabled: true}}, ` +
		`storage: {filesystem: {rootdirectory: %q}}}`
	check(os.WriteFile("registry.yml", fmt.Appendf(nil, config, dir), 0o600))
	return startServer(`REGISTRY_HTTP_ADDR=$ADDR exec docker-registry serve registry.yml`)
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(listener.Close())
	return listener.Addr().String()
}

func (s *server) answers() bool {
	response, err := http.Get("http://" + s.host + "/v2/")
	if err != nil {
		return false
	}
	check(response.Body.Close())
	return true
}

// stop ends the server, and returns its processor time and peak memory.
func (s *server) stop() usage {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var peakKiB int64
	must(fmt.Sscan(peak, &peakKiB))

	check(s.cmd.Process.Kill())
	_ = s.cmd.Wait() // it was killed
	return usage{cpu: cpuTime(s.cmd.ProcessState), peakMiB: peakKiB / kibPerMiB}
}
