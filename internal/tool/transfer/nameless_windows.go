package transfer

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// CreateNameless makes a file in the user's own folder that ends with the process,
// however that ends.
func CreateNameless() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "rankd-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
