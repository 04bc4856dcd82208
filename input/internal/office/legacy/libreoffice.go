package legacy

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"vlmocr/internal/sys/platform"
	"vlmocr/internal/sys/problem"
)

// format is one that LibreOffice reads. Naming its import filter keeps LibreOffice from trying others.
type format struct{ name, filter, modern string }

var (
	doc = format{"DOC", "MS Word 97", "docx"}
	xls = format{"XLS", "MS Excel 97", "xlsx"}
	ppt = format{"PPT", "MS PowerPoint 97", "pptx"}
	rtf = format{"RTF", "Rich Text Format", "docx"}
)

// timeout is many times what LibreOffice takes for a document of a thousand pages.
const timeout = 5 * time.Minute

// settings turn off macros, active content, and links to other files and sites.
const settings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
 <prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
 <prop oor:name="MacroSecurityLevel" oor:op="fuse"><value>3</value></prop>
 <prop oor:name="DisableActiveContent" oor:op="fuse"><value>true</value></prop>
 <prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.Office.Writer/Content/Update"><prop oor:name="Link" oor:op="fuse"><value>2</value></prop></item>
<item oor:path="/org.openoffice.Office.Calc/Content/Update"><prop oor:name="Link" oor:op="fuse"><value>1</value></prop></item>
</oor:items>
`

// FromRTF returns the content of an RTF file as DOCX.
func FromRTF(ctx context.Context, data []byte) ([]byte, error) { return rtf.convert(ctx, data) }

// convert runs LibreOffice with a profile of its own, so that runs neither share state nor use the user's settings.
func (f format) convert(ctx context.Context, data []byte) ([]byte, error) {
	program, err := exec.LookPath("soffice")
	if err != nil {
		if program, err = exec.LookPath("libreoffice"); err != nil {
			return nil, problem.Unsupported.Errorf("%s files are read through LibreOffice; put its soffice on PATH, or save the file as %s", f.name, strings.ToUpper(f.modern))
		}
	}
	dir, err := os.MkdirTemp("", "vlmocr-office-")
	if err != nil {
		return nil, err
	}
	defer platform.RemoveTempFolder(dir)
	input, profile := filepath.Join(dir, "input."+strings.ToLower(f.name)), filepath.Join(dir, "profile")
	err = errors.Join(os.WriteFile(input, data, 0o600), os.MkdirAll(filepath.Join(profile, "user"), 0o700),
		os.WriteFile(filepath.Join(profile, "user", "registrymodifications.xcu"), []byte(settings), 0o600))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		problem.Limit.Errorf("LibreOffice took more than %v on the %s file; save it as %s", timeout, f.name, strings.ToUpper(f.modern)))
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-env:UserInstallation="+(&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(profile))}).String(),
		"--headless", "--norestore", "--infilter="+f.filter, "--convert-to", f.modern, "--outdir", dir, input)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	// soffice is a launcher, so its whole process group must be ended.
	platform.Detach(cmd)
	cmd.Cancel = func() error { return platform.KillTree(cmd) }
	runErr := cmd.Run()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// It exits with 0 when it cannot load a file, too.
	converted, err := os.ReadFile(filepath.Join(dir, "input."+f.modern))
	if runErr != nil || err != nil {
		return nil, problem.Unsupported.Errorf("LibreOffice could not read the %s file; install its Writer, Calc and Impress, or save the file as %s", f.name, strings.ToUpper(f.modern))
	}
	return converted, nil
}
