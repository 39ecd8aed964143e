class DocView: pass
