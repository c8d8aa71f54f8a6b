package peertest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534 // the user and the group

// confine makes a PostgreSQL program quit if the test dies. Since those refuse to
// run as root, root gives the program and its directory to nobody.
func confine(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}
