//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"
)

const (
	pullers      = 200
	serveCommand = "exec $AIRGAP serve b.tar --layout path --listen $ADDR --access-log access.log"
)

// measureServe has many clients at once pull the same images from airgap and from docker-registry.
func measureServe() {
	for _, w := range []workload{cluster, many} {
		w.with((*upstream).measureServers)
	}
}

func (u *upstream) measureServers() {
	u.writeList(u.server.host)
	run(bundleCommand)
	results := newTable()
	for range *runs {
		served := startServer(serveCommand)
		results.add("airgap serve, start", usage{wall: served.startup})
		results.add("airgap serve", u.pullAndStop(served))
		results.add("docker-registry", u.pullAndStop(startDockerRegistry(u.store.Dir)))
	}
	run("rm b.tar")
	results.print(u.name)
}

// pullAndStop has each client fetch one image. It returns the time that took, and what the server used.
func (u *upstream) pullAndStop(s *server) usage {
	start := time.Now()
	var group errgroup.Group
	for i := range pullers {
		repository := "http://" + s.host + "/v2/" + u.paths[i%len(u.paths)]
		group.Go(func() error { return pullImage(repository) })
	}
	err := group.Wait()
	wall := time.Since(start)
	used := s.stop()
	check(err)
	used.wall = wall
	return used
}

// pullImage fetches an image as one node would, with connections of its own.
func pullImage(repository string) error {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	manifest, err := pullManifest(client, repository)
	if err != nil {
		return err
	}
	for _, blob := range append(manifest.Layers, manifest.Config) {
		if err := pullBlob(client, repository, blob); err != nil {
			return err
		}
	}
	return nil
}

func pullManifest(client *http.Client, repository string) (v1.Manifest, error) {
	var manifest v1.Manifest
	body, err := get(client, repository+"/manifests/v1")
	if err != nil {
		return manifest, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&manifest)
	return manifest, err
}

func pullBlob(client *http.Client, repository string, blob v1.Descriptor) error {
	body, err := get(client, repository+"/blobs/"+blob.Digest.String())
	if err != nil {
		return err
	}
	defer body.Close()
	scratch := buffers.Get()
	defer buffers.Put(scratch)
	// Hiding Discard's own ReadFrom keeps the large buffer in use.
	size, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, body, scratch)
	if err != nil {
		return err
	}
	if size != blob.Size {
		return fmt.Errorf("%s has %d bytes, want %d", blob.Digest, size, blob.Size)
	}
	return nil
}

func get(client *http.Client, url string) (io.ReadCloser, error) {
	request := must(http.NewRequest(http.MethodGet, url, nil))
	request.Header.Set("Accept", v1.MediaTypeImageManifest)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		check(response.Body.Close())
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return response.Body, nil
}
