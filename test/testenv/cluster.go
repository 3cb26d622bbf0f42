package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

func (e *Env) startCluster() error {
	flags, err := e.aggregationFlags()
	if err != nil {
		return err
	}
	flags["advertise-address"] = loopback
	flags["endpoint-reconciler-type"] = "none"
	streams, err := etcdStreamsLists(filepath.Join(e.assets, "etcd"))
	if err != nil {
		return err
	}
	if !streams {
		flags["feature-gates"] = "WatchList=false"
	}
	if err := e.porch.addAPIServerFlags(flags); err != nil {
		return err
	}

	e.cluster = &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * Timeout, ControlPlaneStopTimeout: 2 * Timeout}
	args := e.cluster.ControlPlane.GetAPIServer().Configure()
	for name, value := range flags {
		args.Set(name, value)
	}
	e.onStop(e.cluster.Stop)
	if e.Config, err = e.cluster.Start(); err != nil {
		return err
	}
	e.kubeconfig, err = e.writeKubeconfig("admin", &clientcmdapi.AuthInfo{ClientCertificateData: e.Config.CertData, ClientKeyData: e.Config.KeyData})
	return err
}

// aggregationFlags lets kube-apiserver pass requests, with their user's name, on to Porch.
func (e *Env) aggregationFlags() (map[string]string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "front-proxy"}, key)
	if err != nil {
		return nil, err
	}
	certPEM, certErr := cert.EncodeCertificates(certificate)
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	certFile, keyFile := filepath.Join(e.dir, "proxy.crt"), filepath.Join(e.dir, "proxy.key")
	return map[string]string{
		"proxy-client-cert-file":             certFile,
		"proxy-client-key-file":              keyFile,
		"requestheader-client-ca-file":       certFile,
		"requestheader-username-headers":     "X-Remote-User",
		"requestheader-group-headers":        "X-Remote-Group",
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",
	}, errors.Join(certErr, keyErr, os.WriteFile(certFile, certPEM, 0o600), os.WriteFile(keyFile, keyPEM, 0o600))
}

// etcdStreamsLists reports whether etcd has the progress notifications that WatchList needs.
func etcdStreamsLists(etcd string) (bool, error) {
	text, err := output(exec.Command(etcd, "--version"))
	if err != nil {
		return false, err
	}
	line, _, _ := strings.Cut(text, "\n")
	version, err := semver.NewVersion(strings.TrimPrefix(line, "etcd Version: "))
	if err != nil {
		return false, fmt.Errorf("reading etcd's version from %q: %w", line, err)
	}
	recent, err := semver.NewConstraint("~3.4.31 || >=3.5.13")
	return err == nil && recent.Check(version), err
}

func (e *Env) writeKubeconfig(name string, user *clientcmdapi.AuthInfo) (string, error) {
	path := filepath.Join(e.dir, name+".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: e.Config.Host, CertificateAuthorityData: e.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
