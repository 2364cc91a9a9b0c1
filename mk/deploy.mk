# Packaging. See docs/deploy.md.

DIST ?= dist
IMAGE_ROOT ?= $(DIST)/image-root
DEPLOY_TOOLS := $(LAGWATCH_CACHE)/deploy-tools

.PHONY: package image-root test-image test-clone

package: lagwatch
	$(PYTHON) deploy/package/stage.py tarball $(BUILD) $(DIST)

# The root file system of the container image. The Dockerfile calls this.
image-root: lagwatch
	$(PYTHON) deploy/package/stage.py image $(BUILD) $(IMAGE_ROOT)

$(DEPLOY_TOOLS)/.ready: tests/e2e/deploy-tools.yml
	scripts/create-env.sh $< $(DEPLOY_TOOLS)

test-tools: $(DEPLOY_TOOLS)/.ready

# Needs root, for chroot.
test-image: lagwatch test-tools
	$(PYTEST) tests/e2e/slow_package.py -k chroot

# Builds the last commit from scratch.
test-clone: test-tools
	$(PYTEST) tests/e2e/slow_package.py -k clone
