//go:build !windows

package transfer

import (
	"errors"
	"os"
)

// CreateNameless makes a private file that ends with the process, however that ends.
func CreateNameless() (*os.File, error) {
	file, err := os.CreateTemp("", "rankd-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
