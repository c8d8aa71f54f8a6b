package web

import (
	"cmp"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed static
var static embed.FS

func servePage(w http.ResponseWriter, r *http.Request) {
	file := path.Join("static", cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html"))
	if info, err := fs.Stat(static, file); err != nil || info.IsDir() {
		writeError(w, r, failf(http.StatusNotFound, "there is nothing at %.64q", r.URL.Path))
		return
	}
	http.ServeFileFS(w, r, static, file)
}
