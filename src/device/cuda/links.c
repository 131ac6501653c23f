// The PCIe link and the NVLinks of a GPU, from NVML.
#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "device/cuda/backend.h"

static nvmlDevice_t find_device(const struct gpu *gpu) {
    struct error ignored; // without NVML the links are unknown
    nvmlDevice_t device = NULL;
    return nvml_load(&ignored) &&
                   NVML(&ignored, nvmlDeviceGetHandleByPciBusId_v2, gpu->info.address.text, &device)
               ? device
               : NULL;
}

static int ask(nvmlReturn_t (*question)(nvmlDevice_t, unsigned *), nvmlDevice_t device) {
    unsigned answer = 0;
    return device && question(device, &answer) == NVML_SUCCESS ? (int)answer : 0;
}

struct host_link nvml_host_link(nvmlDevice_t device) {
    return (struct host_link){
        .generation = ask(nvml.nvmlDeviceGetCurrPcieLinkGeneration, device),
        .width = ask(nvml.nvmlDeviceGetCurrPcieLinkWidth, device),
        .best_generation = ask(nvml.nvmlDeviceGetMaxPcieLinkGeneration, device),
        .best_width = ask(nvml.nvmlDeviceGetMaxPcieLinkWidth, device),
    };
}

struct host_link cuda_host_link(struct gpu *gpu) {
    return nvml_host_link(find_device(gpu));
}

struct nvlinks nvml_nvlinks(nvmlDevice_t device) {
    struct nvlinks links = {.known = true};
    for (unsigned i = 0; device && i < NVML_NVLINK_MAX_LINKS; i++) {
        nvmlEnableState_t active = 0;
        nvmlIntNvLinkDeviceType_t other_end = 0;
        nvmlPciInfo_t pci;
        nvmlReturn_t result = nvml.nvmlDeviceGetNvLinkState(device, i, &active);
        if (result && result != NVML_ERROR_NOT_SUPPORTED && result != NVML_ERROR_INVALID_ARGUMENT)
            links.trouble = result;
        if (result != NVML_SUCCESS || active != NVML_FEATURE_ENABLED)
            continue;
        links.up |= 1U << i;
        if (nvml.nvmlDeviceGetNvLinkRemoteDeviceType &&
            nvml.nvmlDeviceGetNvLinkRemoteDeviceType(device, i, &other_end) == NVML_SUCCESS &&
            other_end == NVML_NVLINK_DEVICE_TYPE_SWITCH)
            links.to_switches++;
        else if (nvml.nvmlDeviceGetNvLinkRemotePciInfo_v2(device, i, &pci) == NVML_SUCCESS)
            links.other_ends[i] = pci_address_of(pci.busId);
    }
    return links;
}

static const struct nvlinks *nvlinks_of(struct gpu *gpu) {
    struct nvlinks *links = &((struct cuda_gpu *)gpu->state)->nvlinks;
    if (!links->known)
        *links = nvml_nvlinks(find_device(gpu));
    return links;
}

struct peer_path cuda_peer_path(struct gpu *gpu, struct gpu *peer, bool switched) {
    const struct nvlinks *own = nvlinks_of(gpu), *other = nvlinks_of(peer);
    struct peer_path path = {"NVSwitch", .links = MAX(own->to_switches, other->to_switches),
                             .links_up = MIN(own->to_switches, other->to_switches)};
    if (path.links || switched) {
        // Links that are down must not lower the ceiling.
        path.links = MAX(path.links, gpu->info.switch_links);
    } else {
        for (size_t i = 0; i < COUNT_OF(own->other_ends); i++)
            path.links += text_equal(own->other_ends[i].text, peer->info.address.text);
        path.links_up = path.links;
        snprintf(path.name, sizeof path.name, path.links ? "%d NVLinks" : "PCIe", path.links);
    }
    path.gbps = path.links * gpu->info.peer_link_gbps;
    return path;
}
