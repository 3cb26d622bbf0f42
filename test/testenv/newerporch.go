package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const functionConfig = `---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata: {name: %[1]s, namespace: porch-fn-system}
spec:
  image: %[1]s
  prefixes: ["", %[3]s]
  goExecutor: {id: %[1]s, tags: [%[2]s]}
`

// declareFunctions lists the built-in functions, which a Porch after v1.5 otherwise does not run.
func (p *realPorch) declareFunctions() error {
	manifest := "{apiVersion: v1, kind: Namespace, metadata: {name: porch-fn-system}}\n"
	for _, image := range builtInImages {
		name, tag, _ := strings.Cut(image, ":")
		manifest += fmt.Sprintf(functionConfig, name, tag, strings.TrimSuffix(catalog, "/"))
	}
	_, err := p.env.Kubectl("---\n"+manifest, "apply", "--server-side", "-f", "-")
	return err
}

// startControllers starts those of a Porch after v1.5, which sync the repositories and act on v1alpha2.
func (p *realPorch) startControllers() error {
	reconcilers, cache := "repositories", "CR"
	if p.env.servesV1Alpha2 {
		reconcilers += ",packagerevisions"
	}
	if p.schema != "" {
		cache = "DB"
	}
	command := exec.Command(p.controllers, "--reconcilers="+reconcilers, "--repositories.cache-type="+cache,
		"--repositories.create-v1alpha2-rpkg="+strconv.FormatBool(p.env.servesV1Alpha2))
	command.Env = append(p.environment(), "KUBECONFIG="+p.env.kubeconfig, "GIT_CACHE_DIR="+filepath.Join(p.env.dir, "controllers-cache"))
	_, err := p.env.spawn("porch-controllers", command)
	return err
}

// startDatabase starts PostgreSQL, whose programs must be on the PATH, for Porch's database cache.
func (p *realPorch) startDatabase() error {
	free, err := freePort()
	if err != nil {
		return err
	}
	port, data := strconv.Itoa(free), filepath.Join(p.env.dir, "postgres")
	if err := os.Mkdir(data, 0o700); err != nil {
		return err
	}
	owner, err := p.unprivileged(data)
	if err != nil {
		return err
	}
	initialise := exec.Command("initdb", "-A", "trust", "-U", "porch", "-E", "UTF8", data)
	initialise.Dir, initialise.SysProcAttr = data, owner
	if _, err := output(initialise); err != nil {
		return err
	}
	server := exec.Command("postgres", "-D", data, "-h", loopback, "-p", port, "-k", data, "-F")
	server.SysProcAttr = owner
	running, err := p.env.spawn("postgres", server)
	if err != nil {
		return err
	}
	p.env.onStop(func() error {
		// Unlike a kill, this ends its children too.
		err := server.Process.Signal(syscall.SIGQUIT)
		<-running.exited
		return err
	})
	p.database = []string{"DB_DRIVER=pgx", "DB_HOST=" + loopback, "DB_PORT=" + port, "DB_NAME=postgres", "DB_USER=porch", "DB_PASSWORD=test", "DB_SSL_MODE=disable"}
	return p.env.retry(func() error {
		_, err := output(exec.Command("psql", "-h", loopback, "-p", port, "-U", "porch", "-f", p.schema, "postgres"))
		return err
	})
}

// unprivileged gives a folder to the user postgres if the tests run as root, which PostgreSQL refuses to be.
func (p *realPorch) unprivileged(folder string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	owner := &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	return owner, errors.Join(uidErr, gidErr, os.Chmod(p.env.dir, 0o711), os.Chown(folder, uid, gid))
}
