package auth

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// maxPassword is the longest argument that a client may send before it is let in.
const maxPassword = 16 << 10

// loadPasswords reads the password files, and checks that each password has one role.
func (o *Sources) loadPasswords() (Passwords, error) {
	admin, adminErr := passwordsOf("admin", o.AdminPassword, o.AdminPasswordFile)
	main, mainErr := passwordsOf("main", o.Password, o.PasswordFile)
	readOnly, readOnlyErr := passwordsOf("read-only", o.ReadOnlyPassword, o.ReadOnlyPasswordFile)
	err := errors.Join(adminErr, mainErr, readOnlyErr)
	switch {
	case err != nil:
	case len(readOnly) > 0 && len(main) == 0:
		err = errors.New("a read-only password needs a main password too, or anyone could write without one")
	case overlap(readOnly, main):
		err = errors.New("the read-only password must differ from the main password")
	case overlap(admin, main) || overlap(admin, readOnly):
		err = errors.New("the admin password must differ from the main and read-only passwords")
	}
	return Passwords{Admin: admin, Main: main, ReadOnly: readOnly}, err
}

func overlap(some, others []string) bool {
	return slices.ContainsFunc(some, func(one string) bool { return slices.Contains(others, one) })
}

// passwordsOf returns the passwords of one role, given directly or by file.
func passwordsOf(role, given, file string) (passwords []string, err error) {
	switch {
	case given != "" && file != "":
		return nil, fmt.Errorf("the %s password is given both directly and by file: keep one", role)
	case given != "":
		passwords = []string{given}
	case file != "":
		passwords, err = readPasswords(file)
		if err != nil {
			return nil, fmt.Errorf("the %s password's file: %w", role, err)
		}
	}
	if slices.ContainsFunc(passwords, func(one string) bool { return len(one) > maxPassword }) {
		return nil, fmt.Errorf("the %s password is longer than the 16 KiB that a client may send", role)
	}
	return passwords, nil
}

// readPasswords returns a file's lines, without what editors add: a byte order mark,
// line ends and blank lines.
func readPasswords(path string) ([]string, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(contents), "\uFEFF")
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is UTF-16 or binary: save it as UTF-8", path)
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	switch {
	case len(lines) == 0:
		return nil, fmt.Errorf("%s is empty", path)
	case strings.Contains(text, "-----BEGIN "): // whose first line anyone could guess
		return nil, fmt.Errorf("%s is a key or certificate in PEM, not a list of passwords", path)
	}
	return lines, nil
}
