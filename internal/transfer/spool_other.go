//go:build !windows

package transfer

import (
	"errors"
	"os"
)

// createNameless makes a private file that ends with the process, however that ends.
func createNameless() (*os.File, error) {
	file, err := os.CreateTemp("", "rankd-import-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
