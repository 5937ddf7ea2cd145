//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// homePage is what the web and shop images serve.
const homePage = "hello from the site"

// busyboxEntrypoints are for the images that busybox can play, by the last part of their names.
// Any other image is taken for a part of Kubernetes.
var busyboxEntrypoints = map[string][]string{
	"pause": {"/bin/busybox", "sleep", "2147483647"},
	"web":   {"/bin/busybox", "httpd", "-f", "-p", "8080", "-h", "/www"},
	"shop":  {"/bin/busybox", "httpd", "-f", "-p", "8080", "-h", "/www"},
}

// publish stands in for the internet. It makes each named image from the installed programs, so that it
// really runs, and pushes it to where --source-mirror '*=REGISTRY' looks.
func (w *workspace) publish(upstream *registry, images []string) {
	w.t.Helper()
	busybox := w.busyboxLayer()
	var kubernetes v1.Layer // large, and so made only when an image needs it
	for _, image := range images {
		repository, _, _ := strings.Cut(image, ":")
		program := path.Base(repository)
		if entrypoint, ok := busyboxEntrypoints[program]; ok {
			w.pushImage(upstream, image, busybox, entrypoint)
			continue
		}
		if kubernetes == nil {
			kubernetes = w.kubernetesLayer()
		}
		pushed := w.pushImage(upstream, image, kubernetes, []string{"/usr/local/bin/" + program})
		// The next image mounts the layer from this one, which saves uploading it again.
		kubernetes = &remote.MountableLayer{Layer: kubernetes, Reference: pushed}
	}
}

// pushImage pushes an image of one layer, and returns its name in the registry.
func (w *workspace) pushImage(upstream *registry, source string, layer v1.Layer, entrypoint []string) name.Reference {
	w.t.Helper()
	image := mutate.MediaType(empty.Image, types.OCIManifestSchema1)
	image = mutate.ConfigMediaType(image, types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: "amd64",
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: entrypoint,
			Env:        []string{"PATH=/usr/local/bin:/usr/sbin:/bin"},
			Labels:     map[string]string{"name": source},
		},
	})
	w.check(err)
	image, err = mutate.AppendLayers(image, layer)
	w.check(err)

	target, err := name.ParseReference(upstream.host + "/" + source)
	w.check(err)
	w.check(remote.Write(target, image))
	return target
}

func (w *workspace) busyboxLayer() v1.Layer {
	files := map[string]string{
		"/bin/busybox":    tool(w.t, "busybox"),
		"/www/index.html": w.write("index.html", homePage+"\n"),
	}
	return w.layer(files, nil)
}

var (
	kubernetesPrograms = []string{
		"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "etcd", "coredns",
	}
	// iptablesCommands are what kube-proxy runs. All are links to one program.
	iptablesCommands = []string{
		"iptables", "iptables-save", "iptables-restore", "ip6tables", "ip6tables-save", "ip6tables-restore",
	}
	// libraryPath matches a library in the output of ldd.
	libraryPath = regexp.MustCompile(`(/\S+) \(0x`)
)

// kubernetesLayer holds the whole control plane. One layer for all of its images is copied and unpacked once.
func (w *workspace) kubernetesLayer() v1.Layer {
	const (
		iptables = "/usr/sbin/xtables-nft-multi"
		// ldd calls some of the programs static, and yet they need the loader.
		loader = "/lib64/ld-linux-x86-64.so.2"
	)
	files := map[string]string{
		loader:      loader,
		iptables:    iptables,
		"/Corefile": w.path("pod.Corefile"),
	}
	extensions, err := filepath.Glob("/usr/lib/*/xtables/*.so")
	w.check(err)
	for _, extension := range extensions {
		files[extension] = extension
	}
	for _, program := range kubernetesPrograms {
		files["/usr/local/bin/"+program] = tool(w.t, program)
	}

	sources := slices.Collect(maps.Values(files))
	dependencies := w.try("ldd", sources...).stdout
	for _, library := range captures(libraryPath, dependencies) {
		files[filepath.Clean(library)] = library
	}

	links := map[string]string{}
	for _, command := range iptablesCommands {
		links["/usr/sbin/"+command] = iptables
	}
	return w.layer(files, links)
}

// layer returns an uncompressed layer. Both maps are keyed by absolute paths in the image: files gives the file
// of this machine to put there, and links the target of a symbolic link.
func (w *workspace) layer(files, links map[string]string) v1.Layer {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	add := func(header tar.Header, content []byte) {
		header.Name = strings.TrimPrefix(header.Name, "/")
		header.Size = int64(len(content))
		w.check(archive.WriteHeader(&header))
		_, err := archive.Write(content)
		w.check(err)
	}

	for _, folder := range []string{"/etc/", "/tmp/"} {
		add(tar.Header{Name: folder, Typeflag: tar.TypeDir, Mode: 0o777}, nil)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		content, err := os.ReadFile(files[file])
		w.check(err)
		add(tar.Header{Name: file, Mode: 0o755}, content)
	}
	for link, target := range links {
		add(tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}, nil)
	}
	w.check(archive.Close())
	return static.NewLayer(data.Bytes(), types.OCIUncompressedLayer)
}
