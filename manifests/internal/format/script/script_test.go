package script_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func scan(t *testing.T, script string) scantest.Result {
	t.Helper()
	scantest.Files(t, "-- run.sh --\n"+script+"\n")
	return scantest.Scan(t, manifests.Options{})
}

func TestCommandsThatPull(t *testing.T) {
	const image = "quay.io/acme/web:1"
	for _, command := range []string{
		"docker image pull -q --platform linux/arm64 IMAGE",
		"docker run --rm -it -p80:80 -v /a:/b -e A=b --name web $OPTIONS IMAGE sh -c a:b",
		"sudo k3s ctr -n k8s.io i pull --all-platforms IMAGE",
		"ctr run --rm --net-host IMAGE web /web",
		"crictl pull --creds a:b IMAGE",
		"retry 3 $DOCKER pull IMAGE",
		"id=$(podman create IMAGE)",
		"buildah from docker://IMAGE",
		"skopeo copy --all docker://IMAGE docker://reg.example/web:1",
		"kubectl run web --image=IMAGE",
		"microk8s kubectl create deployment web --image IMAGE",
		`kubectl patch pod web -p '{"spec":{"containers":[{"name":"web","image":"IMAGE"}]}}'`,
		`kubectl patch pod web --type json -p '[{"op":"replace","path":"/spec/containers/0/image","value":"IMAGE"}]'`,
		"docker exec kind-worker crictl pull IMAGE",
		"docker service create --name web IMAGE",
		"podman run --read-only-tmpfs IMAGE sh",
		"ctr containers create --cni IMAGE web",
		"docker run --switch-of-a-later-release IMAGE sh",
		"podman pod create --name web --infra-image IMAGE",
		"podman container runlabel install IMAGE",
		"minikube image pull IMAGE",
		"minikube kubectl -- run web --image=IMAGE",
		"docker build -t web - <<END\nFROM IMAGE\nEND",
		"cat >compose.yaml <<END\nservices:\n  web:\n    image: IMAGE\nEND",
		"kubectl set image deployment/web web=IMAGE",
		`ARGS="--v=2 --pod-infra-container-image=IMAGE"`,
		"sed -i 's#quay.io/acme/web:0#IMAGE#' config.toml",
		"cat <<END | kubectl apply -f -\napiVersion: v1\nkind: Pod\nspec: {containers: [{image: IMAGE}]}\nEND",
		"cat >>/etc/containerd/config.toml <<END\nsandbox_image = \"IMAGE\"\nEND",
	} {
		t.Run(command, func(t *testing.T) {
			result := scan(t, strings.ReplaceAll(command, "IMAGE", image))
			result.WantImages(image)
			result.WantNoGap()
			result.Rewrite().WantText("run.sh", strings.ReplaceAll(command, "IMAGE", "reg.site/m/"+image))
		})
	}
}

func TestCommandsThatPullNothing(t *testing.T) {
	result := scan(t, `
echo docker pull quay.io/acme/a:1
# docker pull quay.io/acme/b:1
docker build -t "web:$1" . && docker run "web:$1"
docker tag web own && docker run own:latest
docker push quay.io/acme/c:1
docker compose pull web
docker network create web
docker buildx create builder
docker buildx build -t built . && docker run built
docker run "localhost/$1"
skopeo copy dir:web docker://quay.io/acme/d:1
grep -e --pause-image=quay.io/acme/e:1 flags
gcloud compute instances create node --image debian-12
apt-get install docker podman`)
	result.WantImages()
	result.WantNoGap()
}

func TestVariableMovesWhereItIsSet(t *testing.T) {
	result := scan(t, `REPO=${REPO:-registry.k8s.io}
for name in pause:3.10 etcd:3.5.15-0; do
  docker pull "$REPO/$name"
  docker save -o out.tar "$REPO/$name"
done
docker pull nginx:1.27
docker tag nginx:1.27 web`)
	result.WantImages("docker.io/library/nginx:1.27", "registry.k8s.io/etcd:3.5.15-0", "registry.k8s.io/pause:3.10")
	rewritten := result.Rewrite()
	rewritten.WantText("run.sh", "REPO=${REPO:-reg.site/m/registry.k8s.io}\nfor name in pause:3.10 ")
	rewritten.WantText("run.sh", "docker tag reg.site/m/docker.io/library/nginx:1.27 web")
}

func TestTextWithOtherUsesStays(t *testing.T) {
	for _, script := range []string{
		"NAME=nginx; docker run --name $NAME $NAME:1.27",
		"NAME=acme/web:1; docker pull $NAME; docker tag $NAME own/${NAME#*/}",
		`sed -i 's/quay.io\/acme\/web:0/quay.io\/acme\/web:1/' pod.yaml`,
	} {
		rewritten := scan(t, script).Rewrite()
		rewritten.WantNoChange()
		rewritten.WantGap(record.GapNotRepointed, "parts that have other uses")
	}
}

func TestVariableInADocumentGivesWay(t *testing.T) {
	result := scan(t, `HOST=quay.io TAG=1
kubectl apply -f - <<END
apiVersion: v1
kind: Pod
spec: {containers: [{image: $HOST/acme/web:$TAG}]}
END`)
	result.WantImages("quay.io/acme/web:1")
	result.Rewrite().WantText("run.sh", "{image: reg.site/m/quay.io/acme/web:$TAG}")
}

func TestGaps(t *testing.T) {
	scan(t, `docker pull "quay.io/acme/web:$1"`).WantGap(record.GapPlaceholder, "run.sh:1: the name of the image")
	scan(t, "xargs -n 1 docker pull < list").WantGap(record.GapPlaceholder, "known only when this file is run")
	scan(t, `sed -i "s#a#$HOST/pause:3.9#" config.toml`).WantGap(record.GapPlaceholder, "${HOST}/pause:3.9")
	scan(t, `sed -i "s#a#sandbox_image = \"$1\"#" config.toml`).WantGap(record.GapPlaceholder, "${1}")
	scan(t, "V=1; printf -v V %s 2; docker pull web:$V").WantGap(record.GapPlaceholder, "web:${V}")
	scan(t, "V=1; . ./versions.env; docker pull web:$V").WantGap(record.GapPlaceholder, "web:${V}")
	scan(t, "k3d cluster create").WantGap(record.GapUnknownVersion, "the images of a cluster")
	scan(t, "docker pull (").WantGap(record.GapUnreadFile, "this script is not read")
	scan(t, "ls\nkubeadm init").WantGap(record.GapUnknownVersion, "run.sh:2: kubeadm's images are not listed")
	scan(t, "kubeadm init --image-repository $1").WantGap(record.GapPlaceholder, "their repository")
	scan(t, "kind create cluster").WantGap(record.GapUnknownVersion, "kind pulls the node image")
}

func TestKubeadmsFlags(t *testing.T) {
	scantest.Files(t, "-- init.sh --\nV=1.31.0\n"+
		"kubeadm init --kubernetes-version v$V --image-repository=mirror.example\n")
	result := scantest.Scan(t, manifests.Options{Exclude: []string{"*/kube-*"}})
	result.WantImages("mirror.example/coredns:v1.11.1", "mirror.example/etcd:3.5.15-0", "mirror.example/pause:3.10")
	result.Rewrite().WantGap(record.GapNotRepointed, "init.sh:2: kubeadm is not told")
}

func TestManifestInAWord(t *testing.T) {
	const pod = "'apiVersion: v1\nkind: Pod\nspec: {containers: [{image: quay.io/acme/web:1}]}'"
	for _, script := range []string{"echo " + pod + " | kubectl apply -f -", "kubectl apply -f - <<<" + pod} {
		result := scan(t, script)
		result.WantImages("quay.io/acme/web:1")
		result.Rewrite().WantGap(record.GapNotRepointed, "run.sh")
	}
}

func TestUnit(t *testing.T) {
	scantest.Files(t, `-- web.service --
[Unit]
Description=Café (it's open)
[Service]
Environment="CACHE=redis:7" TAG=1.27
ExecStartPre=-/usr/bin/docker pull $${CACHE}
ExecStart=/usr/bin/docker run --name %n \
  # the site's port
  -p 80:80 nginx:${TAG}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/nginx:1.27", "docker.io/library/redis:7")
	result.WantNoGap()
	rewritten := result.Rewrite()
	rewritten.WantText("web.service", `Environment="CACHE=reg.site/m/docker.io/library/redis:7" TAG`)
	rewritten.WantText("web.service", "-p 80:80 reg.site/m/docker.io/library/nginx:${TAG}")
}

func TestInstallsFromTheInternetAreGaps(t *testing.T) {
	for command, isGap := range map[string]bool{
		"helm install web oci://ghcr.io/acme/charts/web":                         true,
		"helm upgrade --install web web --repo=https://charts.acme.io":           true,
		"helm repo add acme https://charts.acme.io\nhelm install web acme/web":   true,
		"sudo k3s kubectl apply -f https://acme.io/$VERSION/install.yaml":        true,
		"oc create -k https://github.com/acme/web":                               true,
		"helm repo add acme https://charts.acme.io\nhelm install web charts/web": false,
		"helm install web ./web --set url=https://acme.io":                       false,
		"helm install web oci://registry.site.internal/charts/web":               false,
		"kubectl apply -f manifests/ --server https://api.acme.io":               false,
		"kubectl delete -f https://acme.io/install.yaml":                         false,
		"echo run kubectl apply -f https://acme.io/install.yaml":                 false,
	} {
		t.Run(command, func(t *testing.T) {
			gaps := scan(t, command).Gaps
			if isGap != (len(gaps) == 1 && gaps[0].Code == record.GapSourceMissing) || !isGap && len(gaps) > 0 {
				t.Errorf("got the gaps %v", gaps)
			}
		})
	}
}
