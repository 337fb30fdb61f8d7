#include "data/readers/hdf5_conventions.h"

#include <float.h>
#include <math.h>

#include "data/number.h"
#include "data/readers/hdf5_failure.h"

enum { TEXT_BYTES = 64 };

/* Where there is no such attribute, `count` is 0 and `text` is empty. */
typedef struct {
    int count; /* of numbers; -1 for anything else */
    double numbers[MARKERS_MOST];
    bool is_real;
    char text[TEXT_BYTES];
} Attribute;

hid_t text_type_for(hid_t stored) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_cset(type, H5Tget_cset(stored));
    H5Tset_size(type, H5Tis_variable_str(stored) > 0 ? H5T_VARIABLE : H5Tget_size(stored) + 1);
    return type;
}

static void read_text(hid_t id, hid_t stored, char text[TEXT_BYTES]) {
    const hid_t type = text_type_for(stored);
    char *variable = NULL;
    if (H5Tis_variable_str(type) <= 0) {
        H5Tset_size(type, TEXT_BYTES);
        H5Aread(id, type, text);
    } else if (H5Aread(id, type, (void *)&variable) >= 0 && variable) {
        snprintf(text, TEXT_BYTES, "%s", variable);
        H5free_memory(variable);
    }
    H5Tclose(type);
}

static Attribute attribute_of(hid_t dataset, const char *name) {
    if (H5Aexists(dataset, name) <= 0)
        return (Attribute){0};
    const hid_t id = H5Aopen(dataset, name, H5P_DEFAULT);
    const hid_t type = H5Aget_type(id), space = H5Aget_space(id);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    Attribute attribute = {.count = -1, .is_real = H5Tget_class(type) == H5T_FLOAT};
    if (H5Tget_class(type) == H5T_STRING && count == 1) {
        read_text(id, type, attribute.text);
        if (text_to_real(attribute.text, attribute.numbers))
            attribute.count = 1;
        else if (span_is_missing(span_of(attribute.text)))
            attribute.count = 0;
    } else if (count >= 0 && count <= MARKERS_MOST &&
               H5Aread(id, H5T_NATIVE_DOUBLE, attribute.numbers) >= 0) {
        attribute.count = (int)count;
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(id);
    return attribute;
}

typedef struct {
    hid_t dataset;
    const char *name;
    bool is_real, is_single;
    ValueConventions *packing;
} ConventionReader;

static Status read_numbers(const ConventionReader *reading, const char *key, int most,
                           Attribute *found) {
    *found = attribute_of(reading->dataset, key);
    if (found->count == 0 && H5Aexists(reading->dataset, key) < 0)
        return hdf5_met_newer_format()
                   ? hdf5_refuse_newer_format(reading->name, NULL)
                   : INVALID("%s: HDF5 cannot read its attributes: the file is damaged",
                             reading->name);
    if (found->count < 0 || found->count > most)
        return INVALID("%s: its attribute %s must be %s%d number%s", reading->name, key,
                       most > 1 ? "at most " : "", most, most > 1 ? "s" : "");
    return PNSIM_OK;
}

/* A marker or a bound as a cell would hold it: a float cell never equals the double -999.9. */
static double as_stored(const ConventionReader *reading, double number) {
    if (reading->is_single && fabs(number) <= FLT_MAX)
        return (float)number;
    return number < 0 ? number + reading->packing->wrap : number;
}

static Status read_markers(const ConventionReader *reading, const char *key) {
    ValueConventions *packing = reading->packing;
    Attribute found;
    TRY(read_numbers(reading, key, MARKERS_MOST, &found));
    for (int i = 0; i < found.count; i++)
        packing->markers[packing->marker_count++] = as_stored(reading, found.numbers[i]);
    return PNSIM_OK;
}

/* Real bounds on integers are in the unpacked units, against the convention, and are left aside. */
static Status read_bound(const ConventionReader *reading, const char *key, int count, int place,
                         double *bound) {
    Attribute found;
    TRY(read_numbers(reading, key, count, &found));
    if (found.count == count && (reading->is_real || !found.is_real)) {
        *bound = as_stored(reading, found.numbers[place]);
        reading->packing->is_packed = true;
    }
    return PNSIM_OK;
}

static Status read_coefficient(const ConventionReader *reading, const char *key,
                               double *coefficient) {
    Attribute found;
    TRY(read_numbers(reading, key, 1, &found));
    if (found.count == 1) {
        *coefficient = found.numbers[0];
        reading->packing->is_packed = true;
    }
    return PNSIM_OK;
}

/* NC_FILL_SHORT and its kin in netcdf.h. Bytes have none, as netCDF's guide and ncdump have it. */
static double netcdf_default_fill(hid_t type) {
    const int bits = 8 * (int)H5Tget_size(type);
    if (H5Tget_class(type) == H5T_FLOAT)
        return 0x1.ep122;
    if (H5Tget_class(type) != H5T_INTEGER || bits == 8)
        return NAN;
    /* The fills of 64 bits lie one further in, but round to the same doubles. */
    return H5Tget_sign(type) == H5T_SGN_NONE ? ldexp(1, bits) - 1 : 1 - ldexp(1, bits - 1);
}

/* Without filling, the dataset has no fill value to show it, but netCDF leaves other marks. */
static bool is_netcdf_variable(hid_t dataset, double default_fill) {
    const hid_t layout = H5Dget_create_plist(dataset);
    double fill = 0;
    H5Pget_fill_value(layout, H5T_NATIVE_DOUBLE, &fill);
    H5Pclose(layout);
    return fill == default_fill || H5Aexists(dataset, "_Netcdf4Coordinates") > 0 ||
           H5Aexists(dataset, "_Netcdf4Dimid") > 0 ||
           H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) > 0 ||
           H5Aexists_by_name(dataset, "/", "_nc3_strict", H5P_DEFAULT) > 0;
}

Status packing_read(hid_t dataset, hid_t type, const char *name, ValueConventions *packing) {
    const bool is_real = H5Tget_class(type) == H5T_FLOAT;
    const int bytes = (int)H5Tget_size(type);
    const ConventionReader reading = {dataset, name, is_real, is_real && bytes == sizeof(float),
                                      packing};
    const Attribute is_unsigned = attribute_of(dataset, "_Unsigned");
    *packing = (ValueConventions){.least = -INFINITY, .most = INFINITY, .factor = 1};
    if (!is_real && span_is(span_of(is_unsigned.text), "true")) {
        packing->wrap = ldexp(1, 8 * bytes);
        packing->is_packed = true;
    }
    TRY(read_markers(&reading, "_FillValue"));
    const double fill = netcdf_default_fill(type);
    if (packing->marker_count == 0 && !isnan(fill) && is_netcdf_variable(dataset, fill))
        packing->markers[packing->marker_count++] = as_stored(&reading, fill);
    TRY(read_markers(&reading, "missing_value"));
    TRY(read_bound(&reading, "valid_range", 2, 0, &packing->least));
    TRY(read_bound(&reading, "valid_range", 2, 1, &packing->most));
    TRY(read_bound(&reading, "valid_min", 1, 0, &packing->least));
    TRY(read_bound(&reading, "valid_max", 1, 0, &packing->most));
    TRY(read_coefficient(&reading, "scale_factor", &packing->factor));
    return read_coefficient(&reading, "add_offset", &packing->offset);
}

void packing_undo(const ValueConventions *packing, double *values, int64_t count) {
    for (int64_t i = 0; packing->wrap > 0 && i < count; i++)
        values[i] += values[i] < 0 ? packing->wrap : 0;
    for (int marker = 0; marker < packing->marker_count; marker++)
        for (int64_t i = 0; i < count; i++)
            values[i] = values[i] == packing->markers[marker] ? NAN : values[i];
    for (int64_t i = 0; packing->is_packed && i < count; i++)
        values[i] = values[i] < packing->least || values[i] > packing->most
                        ? NAN
                        : values[i] * packing->factor + packing->offset;
}

Status matlab_recognise(hid_t dataset, const char *name, bool *is_matlab) {
    const Attribute class = attribute_of(dataset, "MATLAB_class");
    const char *text = class.text;
    *is_matlab = *text != '\0';
    if (*is_matlab && strcmp(text, "double") != 0 && strcmp(text, "single") != 0 &&
        strcmp(text, "logical") != 0 && strncmp(text + (*text == 'u'), "int", 3) != 0)
        return INVALID("%s: is a MATLAB %s; save an array of numbers", name, text);
    if (*is_matlab && attribute_of(dataset, "MATLAB_empty").count != 0)
        return INVALID("%s: has no rows of data", name);
    return PNSIM_OK;
}
