apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stancewatch
resources: [worker.yaml, triton.yaml, page.yaml, scaling.yaml]

# The map's name carries a hash of the file, so applying an edit restarts the workers one at a time.
configMapGenerator:
  - name: stancewatch
    files: [stancewatch.yaml]

# Add `newName:` and `newTag:` for where you pushed the images.
images:
  - name: stancewatch
  - name: stancewatch-triton
