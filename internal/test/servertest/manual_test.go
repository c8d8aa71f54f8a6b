package servertest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const moduleRoot = "../../.."

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksInTheManual(t *testing.T) {
	t.Chdir(moduleRoot)
	for _, page := range append(must(filepath.Glob("*.md")), manualPages()...) {
		for _, link := range links(prose(page)) {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, link, err)
			} else if anchor != "" && !slices.Contains(anchors(prose(target)), anchor) {
				t.Errorf("%s links to %s: there is no such heading", page, link)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Chdir(moduleRoot)
	_, contents, _ := strings.Cut(prose("README.md"), "\n## Manual")
	for _, page := range manualPages() {
		if !slices.Contains(links(contents), filepath.ToSlash(page)) {
			t.Errorf("README.md does not list %s", page)
		}
	}
}

func manualPages() []string { return must(filepath.Glob("docs/*.md")) }

// prose returns a Markdown file without its code blocks.
func prose(file string) string {
	return codeBlock.ReplaceAllString(string(must(os.ReadFile(file))), "")
}

func links(text string) (targets []string) {
	for _, match := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
		targets = append(targets, match[1])
	}
	return targets
}

// anchors returns the names that GitHub gives to the headings of text.
func anchors(text string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}
